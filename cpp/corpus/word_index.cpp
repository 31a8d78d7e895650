#include "corpus/word_index.h"

#include "base/error.h"
#include "base/text.h"

namespace zipfvec {

WordIndex::WordIndex() : slots_((mask_ + 1) * sizeof(Slot)) {}

WordId WordIndex::insert(Slot& slot, const WordKey& key) {
  if (key.text.size() > kMaxTokenBytes) {
    throw Error("the token ", quote(key.text), " is over the limit of ", kMaxTokenBytes, " bytes");
  }
  if (size() == kMaxVocabulary) throw Error("more than ", kMaxVocabulary, " distinct words");
  const auto id = static_cast<WordId>(size());
  text_.append(key.text);
  ends_.push_back(text_.size());
  slot = {key.head, key.tag, id};
  if (2 * size() > mask_) grow();
  return id;
}

void WordIndex::grow() {
  mask_ = 2 * mask_ + 1;
  slots_ = Pages((mask_ + 1) * sizeof(Slot));
  WordId id = 0;
  in_batches(
      size(), [&](std::size_t at) { return key(at); },
      [&](const WordKey& moved) {
        probe(moved) = {moved.head, moved.tag, id++};
      });
}

}  // namespace zipfvec
