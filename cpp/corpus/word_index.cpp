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

// In batches, so that the cache misses overlap.
void WordIndex::grow() {
  mask_ = 2 * mask_ + 1;
  slots_ = Pages((mask_ + 1) * sizeof(Slot));
  std::array<WordKey, 64> keys;
  for (std::size_t first = 0; first < size(); first += keys.size()) {
    const std::span batch = std::span(keys).first(std::min(keys.size(), size() - first));
    for (std::size_t id = first; WordKey & next : batch) prefetch(next = key(id++));
    for (auto id = static_cast<WordId>(first); const WordKey& moved : batch)
      probe(moved) = {moved.head, moved.tag, id++};
  }
}

}  // namespace zipfvec
