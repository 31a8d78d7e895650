#pragma once

#include <cstdint>
#include <span>

#include "base/limits.h"
#include "base/os/pages.h"
#include "base/prefetch.h"
#include "base/random.h"

namespace zipfvec {

struct Pair {
  WordId left;
  WordId right;
  std::uint64_t count;

  [[nodiscard]] std::uint64_t hash() const {
    return mix((std::uint64_t{left} << 32 | right) ^ 0xD6E8FEB86659FD93ULL, 0x9E3779B97F4A7C15ULL);
  }
};

/// Counts of ordered pairs of ids, in one open-addressed table.
class PairCounts {
 public:
  void add(std::span<const Pair> pairs) {
    constexpr std::size_t kAhead = 16;
    for (std::size_t index = 0; index < pairs.size(); ++index) {
      if (3 * size_ >= 2 * capacity_) grow();
      if (index + kAhead < pairs.size())
        prefetch_line(&slots()[pairs[index + kAhead].hash() & (capacity_ - 1)]);
      place(pairs[index]);
    }
  }

  /// Every slot. Free ones have a count of zero.
  [[nodiscard]] std::span<Pair> slots() const { return {pages_.as<Pair>(), capacity_}; }

 private:
  void place(const Pair& pair) {
    for (std::size_t at = pair.hash();; ++at) {
      Pair& slot = slots()[at & (capacity_ - 1)];
      if (slot.count != 0 && (slot.left != pair.left || slot.right != pair.right)) continue;
      size_ += slot.count == 0 ? 1 : 0;
      slot = {pair.left, pair.right, slot.count + pair.count};
      return;
    }
  }

  void grow() {
    const PairCounts old = *this;
    capacity_ = capacity_ == 0 ? 64 : (capacity_ < (1U << 17) ? 8 : 2) * capacity_;
    pages_ = Pages(capacity_ * sizeof(Pair));
    size_ = 0;
    for (const Pair& pair : old.slots()) {
      if (pair.count != 0) place(pair);
    }
  }

  Pages pages_;
  std::size_t capacity_ = 0;
  std::size_t size_ = 0;
};

}  // namespace zipfvec
