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

std::uint64_t Corpus::ends_before(std::uint64_t position, std::vector<WordId>& buffer) const {
  constexpr std::size_t kBlock = 1024;
  const auto ends_among = [&](std::uint64_t first, std::size_t count) {
    read(first, count, buffer);
    return static_cast<std::uint64_t>(std::ranges::count(buffer, kSentenceEnd));
  };
  std::vector<std::uint64_t>& before = ends_->before_block;
  std::call_once(ends_->counted, [&] {
    before.assign(1, 0);
    for (std::uint64_t first = 0; first < size(); first += kBlock)
      before.push_back(before.back() + ends_among(first, kBlock));
  });
  return before[position / kBlock] + ends_among(position - position % kBlock, position % kBlock);
}

Texts Corpus::read_texts(std::uint64_t index, std::size_t length,
                         std::vector<WordId>& buffer) const {
  // A sentence begins after an end, so the id before the chunk counts and its own last does not.
  const std::uint64_t from = std::min(index * length, size()), first = from > 0 ? from - 1 : 0;
  const std::uint64_t number = from > 0 ? ends_before(first, buffer) + 1 : 0;
  read(first, from - first + length, buffer);
  const auto end = std::ranges::find(buffer, kSentenceEnd);
  const std::size_t begin = from > 0 ? static_cast<std::size_t>(end - buffer.begin()) + 1 : 0;
  if (begin >= buffer.size()) return {number, {}};
  for (std::vector<WordId> more; buffer.back() != kSentenceEnd && first + buffer.size() < size();) {
    read(first + buffer.size(), std::max<std::size_t>(buffer.size() / 8, 64), more);
    const auto last = std::find(more.begin(), more.end() - 1, kSentenceEnd);
    buffer.insert(buffer.end(), more.begin(), last + 1);
  }
  return {number, std::span(buffer).subspan(begin)};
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
