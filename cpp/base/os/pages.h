#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace zipfvec {

/// Zeroed memory that starts on a cache line. Large blocks are taken on first touch, on huge pages:
/// rows are read at random, so small pages would miss the TLB on nearly every row.
class Pages {
 public:
  Pages() = default;
  explicit Pages(std::size_t bytes);

  template <class T>
  [[nodiscard]] T* as() const {
    return static_cast<T*>(start_);
  }

  /// Gives back the memory of the whole huge pages in the first `bytes`, and with it their values.
  void free_before(std::size_t bytes) const;

 private:
  std::shared_ptr<void> mapping_;
  void* start_ = nullptr;
};

}  // namespace zipfvec
