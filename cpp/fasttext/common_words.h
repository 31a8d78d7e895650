#pragma once

#include "fasttext/dictionary.h"

namespace zipfvec::fasttext {

/// Finds most of a dictionary's words at one look, with all that a text needs of them. A word is
/// known by 64 bits of hash. Of those that want one slot, only the commonest is here.
class CommonWords {
 public:
  struct Slot {
    std::uint64_t key;
    WordId id;
    std::uint32_t hash;  ///< fastText's.
  };

  CommonWords(const WordIndex& entries, std::size_t words)
      : mask_(std::bit_ceil(std::clamp<std::size_t>(4 * words, 2, 1 << 18)) - 1),
        slots_((mask_ + 1) * sizeof(Slot)) {
    slots_.as<Slot>()[0].key = 1;  // A free slot has a key that belongs in another.
    for (auto id = static_cast<WordId>(std::min(words, 2 * mask_)); id-- > 0;) {
      const WordKey key = entries.key(id);
      slots_.as<Slot>()[key.hash & mask_] = {key.hash, id, hash_of(key.text)};
    }
  }

  void prefetch(const WordKey& key) const { prefetch_line(&slot_of(key)); }
  /// It is the word's if it has the word's `hash` for its key.
  [[nodiscard]] const Slot& slot_of(const WordKey& key) const {
    return slots_.as<Slot>()[key.hash & mask_];
  }

 private:
  std::size_t mask_;
  Pages slots_;
};

}  // namespace zipfvec::fasttext
