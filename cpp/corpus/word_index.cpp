#include "corpus/word_index.h"

#include <bit>

#include "base/error.h"
#include "base/text.h"

namespace zipfvec {

WordIndex::WordIndex() : WordIndex(kMaxTokenBytes) {}

WordIndex::WordIndex(std::size_t longest) : longest_(longest), slots_((mask_ + 1) * sizeof(Slot)) {}

WordId WordIndex::insert(Slot& slot, const WordKey& key) {
  if (key.text.size() > longest_) {
    throw Error("the token ", quote(key.text), " is over the limit of ", longest_, " bytes");
  }
  if (size() == kMaxVocabulary) throw Error("more than ", kMaxVocabulary, " distinct words");
  const auto id = static_cast<WordId>(size());
  text_.append(key.text);
  ends_.push_back(text_.size());
  slot = {key.head, key.tag, id};
  if (2 * size() > mask_) rehash(2 * (mask_ + 1));
  return id;
}

void WordIndex::reserve(std::size_t count) {
  ends_.reserve(count + 1);
  if (2 * count > mask_) rehash(std::bit_ceil(2 * count + 1));
}

void WordIndex::rehash(std::size_t slots) {
  mask_ = slots - 1;
  slots_ = Pages((mask_ + 1) * sizeof(Slot));
  WordId id = 0;
  in_batches(
      size(), [&](std::size_t at) { return key(at); },
      [&](const WordKey& moved) {
        probe(moved) = {moved.head, moved.tag, id++};
      });
}

}  // namespace zipfvec
