#include "corpus/corpus.h"

#include <algorithm>

namespace zipfvec {

Corpus::Corpus(std::shared_ptr<const BlobStore> store, const std::vector<Blob>& blobs,
               CorpusTotals totals)
    : store_(std::move(store)), blobs_(blobs), totals_(totals) {
  for (const Blob& blob : blobs) starts_.push_back(size() + blob.size / sizeof(WordId));
}

void Corpus::read(std::uint64_t first, std::size_t count, std::vector<WordId>& ids) const {
  ids.resize(std::min<std::uint64_t>(count, size() - std::min(first, size())));
  auto blob =
      static_cast<std::size_t>(std::ranges::upper_bound(starts_, first) - starts_.begin()) - 1;
  for (std::size_t done = 0; done < ids.size(); ++blob) {
    const std::uint64_t at = first + done;
    const std::size_t taken = std::min<std::uint64_t>(ids.size() - done, starts_[blob + 1] - at);
    store_->read(blobs_[blob].slice((at - starts_[blob]) * sizeof(WordId), taken * sizeof(WordId)),
                 ids.data() + done);
    done += taken;
  }
}

std::span<const WordId> Corpus::read_chunk(std::uint64_t index, std::size_t length,
                                           std::vector<WordId>& buffer) const {
  const std::size_t reach = std::min<std::size_t>(length, 2048);
  read(index * length, length + reach, buffer);
  const auto cut_near = [&](std::size_t at) {
    const std::size_t limit = std::min(at + reach, buffer.size());
    for (std::size_t end = at; end < limit; ++end) {
      if (buffer[end] == kSentenceEnd) return end + 1;
    }
    return std::min(at, buffer.size());
  };
  const std::size_t begin = index == 0 ? 0 : cut_near(0);
  return std::span(buffer).subspan(begin, cut_near(length) - begin);
}

std::vector<WordId> first_places(const Corpus& corpus, std::size_t words) {
  constexpr std::size_t kIdsAtOnce = 1 << 14;
  const auto absent = static_cast<WordId>(words);
  std::vector<WordId> places(words, absent), ids;
  WordId seen = 0;
  for (std::uint64_t first = 0; first < corpus.size() && seen < words; first += kIdsAtOnce) {
    corpus.read(first, kIdsAtOnce, ids);
    for (const WordId id : ids) {
      if (id < words && places[id] == absent) places[id] = seen++;
    }
  }
  return places;
}

}  // namespace zipfvec
