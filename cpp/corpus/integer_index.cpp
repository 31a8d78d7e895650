#include "corpus/integer_index.h"

#include <utility>

#include "corpus/vocabulary.h"

namespace zipfvec {

WordId IntegerIndex::insert(Slot& slot, std::int64_t key, WordIndex& words) {
  const std::string word = std::string(kIntegerMark) + std::to_string(key);
  const WordId id = words.intern(WordKey(word));
  slot = {key, id, true};
  if (2 * ++size_ > mask_) {
    const std::size_t old_size = std::exchange(mask_, 2 * mask_ + 1) + 1;
    const Pages old = std::exchange(slots_, Pages(bytes()));
    for (const Slot& moved : std::span(old.as<Slot>(), old_size)) {
      if (moved.is_taken) probe(moved.key) = moved;
    }
  }
  return id;
}

}  // namespace zipfvec
