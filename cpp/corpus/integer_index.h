#pragma once

#include <cstdint>
#include <span>

#include "base/prefetch.h"
#include "corpus/word_index.h"

namespace zipfvec {

/// Numbers integer keys in an index of words. Each is spelt out only when it is first seen.
class IntegerIndex {
 public:
  /// Writes the keys' ids in `words`, which must be the same index every time.
  template <class Integer>
  void intern(std::span<const Integer> keys, WordIndex& words, WordId* ids) {
    constexpr std::size_t kAhead = 16;
    for (std::size_t at = 0; at < keys.size(); ++at) {
      if (at + kAhead < keys.size()) prefetch_line(slots_.as<Slot>() + home(keys[at + kAhead]));
      Slot& slot = probe(keys[at]);
      ids[at] = slot.is_taken ? slot.id : insert(slot, keys[at], words);
    }
  }

  [[nodiscard]] std::size_t bytes() const { return (mask_ + 1) * sizeof(Slot); }

 private:
  struct Slot {
    std::int64_t key;
    WordId id;
    bool is_taken;
  };

  // Keys that are numbered from 0 never meet, and others are spread by their high bits.
  [[nodiscard]] std::size_t home(std::int64_t key) const {
    const auto bits = static_cast<std::uint64_t>(key);
    return (bits + mix(bits & ~mask_, 0x9E3779B97F4A7C15ULL)) & mask_;
  }

  [[nodiscard]] Slot& probe(std::int64_t key) const {
    // Such keys fill long stretches, so the search leaps.
    for (std::size_t at = home(key), leap = 0;; at = (at + leap) & mask_) {
      Slot& slot = slots_.as<Slot>()[at];
      if (slot.key == key || !slot.is_taken) return slot;
      leap = mix(static_cast<std::uint64_t>(key), 0xD6E8FEB86659FD93ULL) | 1;
    }
  }

  WordId insert(Slot& slot, std::int64_t key, WordIndex& words);

  std::size_t mask_ = 255;
  std::size_t size_ = 0;
  Pages slots_{bytes()};
};

}  // namespace zipfvec
