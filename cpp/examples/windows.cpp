#include "examples/windows.h"

#include <numeric>

#include "base/prefetch.h"
#include "corpus/corpus.h"

namespace zipfvec {

void Windows::draw_reaches(Random random, int fewest_lanes) {
  reaches_.assign(static_cast<std::size_t>(lane_length(fewest_lanes)), window_);
  if (!shrinks_) return;
  for (int& reach : reaches_) reach -= static_cast<int>(random.below(window_));
}

std::size_t Windows::most_pairs(int lanes) const {
  return 2 * static_cast<std::size_t>(lanes) *
         std::accumulate(reaches_.begin(), reaches_.begin() + lane_length(lanes), std::size_t{0});
}

double Windows::repetition() const {
  int pairs = 1, repeats = 0;
  for (const int distance : {1, window_, size() / 8 + 1}) {
    for (int at = distance; at < size(); ++at, ++pairs)
      repeats += words_[at] == words_[at - distance] ? 1 : 0;
  }
  return static_cast<double>(repeats) / pairs;
}

void Windows::load(std::span<const WordId> ids, Random random) {
  words_.resize(ids.size());
  sentence_of_.resize(ids.size());
  const std::uint32_t* const thresholds = thresholds_.data();
  WordId* const words = words_.data();
  std::uint64_t sentence_ends = 0;
  int begin = 0, end = 0;
  const auto end_sentence = [&] {
    std::fill(sentence_of_.begin() + begin, sentence_of_.begin() + end, Sentence{begin, end});
    begin = end;
  };
  constexpr std::size_t kAhead = 48;
  const auto last_word = static_cast<WordId>(thresholds_.size() - 1);
  for (std::size_t at = 0; at < ids.size(); ++at) {
    if (at + kAhead < ids.size()) prefetch_line(thresholds + std::min(ids[at + kAhead], last_word));
    const WordId id = ids[at];
    if (id == kSentenceEnd) {
      end_sentence();
      ++sentence_ends;
    } else {
      words[end] = id;
      end += static_cast<std::uint32_t>(random.next()) <= thresholds[id] ? 1 : 0;
    }
  }
  end_sentence();
  words_.resize(static_cast<std::size_t>(end));
  words_read_ = ids.size() - sentence_ends;
}

}  // namespace zipfvec
