#include "classify/weigher.h"

#include <cmath>
#include <numeric>
#include <utility>

#include "kernels/dispatch.h"

namespace zipfvec::classify {
namespace {

// Stored models were trained with these. The first two make a length of 1 together.
constexpr float kWordsLength = 0.76F, kRunsLength = 0.65F, kMeaningLength = 0.7F;

float damped(std::uint32_t count) { return 1 + std::log(static_cast<float>(count)); }

const auto kDamped = [] {
  std::array<float, 256> table{};
  for (std::uint32_t count = 1; count < table.size(); ++count) table[count] = damped(count);
  return table;
}();

/// Returns the factor.
float scale_to(float length, std::span<float> weights) {
  const float square = std::transform_reduce(weights.begin(), weights.end(), weights.begin(), 0.0F);
  const float scale = std::isnormal(square) ? length / std::sqrt(square) : 0;
  for (float& weight : weights) weight *= scale;
  return scale;
}

/// Counts known features, and writes the new ones from `next` on. All reads come first, since a CPU
/// may let no read pass a write whose place it does not know yet.
template <std::size_t Size>
Feature* count_block(const Feature* features, std::uint32_t times, std::uint32_t* counts,
                     Feature* next) {
  std::array<Feature, Size> block;
  std::array<std::uint32_t, Size> earlier;
#pragma GCC unroll 8
  for (std::size_t at = 0; at < Size; ++at) block[at] = features[at];
#pragma GCC unroll 8
  for (std::size_t at = 0; at < Size; ++at)
    counts[block[at].row()] = (earlier[at] = counts[block[at].row()]) + times;
#pragma GCC unroll 8
  for (std::size_t at = 0; at < Size; ++at) {
    *next = block[at];
    next += earlier[at] == 0 ? 1 : 0;
  }
  return next;
}

}  // namespace

Weigher::Weigher(const Features& features)
    : features_(features),
      kernels_(chosen_kernels()),
      counts_((features.rows + 1) * sizeof(std::uint32_t)) {}

void Weigher::make_room(std::size_t features) {
  if (distinct_.size() < features) distinct_.resize(2 * features);
}

void Weigher::add_group(const Feature* end, float length) {
  const std::span<const Feature> distinct(distinct_.data(), end);
  const std::size_t first = rows_.size();
  rows_.resize(first + distinct.size());
  weights_.resize(first + distinct.size());
  auto* const counts = counts_.as<std::uint32_t>();
  for (std::size_t at = first; const Feature feature : distinct) {
    const std::uint32_t count = std::exchange(counts[feature.row()], 0);
    rows_[at] = feature.row();
    weights_[at++] = feature.rarity() * (count < kDamped.size() ? kDamped[count] : damped(count));
  }
  scale_to(length, std::span(weights_).subspan(first));
}

void Weigher::add_meaning() {
  const std::size_t columns = meanings_.empty() ? 0 : features_.meanings.columns;
  ones_.resize(std::max(ones_.size(), meanings_.size()), 1);
  weights_.resize(columns);
  kernels_.sum_rows({meanings_.data(), ones_.data(), meanings_.size(), columns}, weights_.data());
  meaning_scale_ = scale_to(kMeaningLength, weights_);
  if (meaning_scale_ == 0) weights_.clear();
  rows_.resize(weights_.size());
  std::iota(rows_.begin(), rows_.end(), 0);
}

Bag Weigher::weigh(const Words& words, std::span<const WordId> text) {
  auto* const counts = counts_.as<std::uint32_t>();
  for (const WordId id : text) words.prefetch(id);
  words_.resize(text.size());
  std::ranges::transform(text, words_.begin(), [&](WordId id) { return words[id]; });
  meanings_.clear();
  for (const Word& word : words_) {
    prefetch_line(counts + word.own.row());
    if (word.meaning.is_known()) meanings_.push_back(features_.meanings.row(word.meaning.row()));
  }
  add_meaning();
  keys_.resize(kLongestPhrase * text.size() + kWordsWithGaps);
  std::size_t phrases = 0;
  for_phrases(
      text.size(), [&](std::size_t at) { return words_[at].link; },
      [&](FeatureKey key, Places) { features_.index.prefetch(keys_[phrases++] = key); });

  // Whether a feature is new, or known at all, is too random for a branch.
  make_room(text.size() + phrases);
  Feature* next = distinct_.data();
  const auto count = [&](Feature feature, std::uint32_t times) {
    *next = feature;
    next += (counts[feature.row()] += times) == times && times > 0 ? 1 : 0;
  };
  firsts_.resize(text.size());
  std::size_t firsts = 0, runs = 0;
  for (const Word& word : words_) {
    count(word.own, word.own.is_known() ? 1 : 0);
    firsts_[firsts].word = &word;
    firsts += !word.own.is_known() || counts[word.own.row()] == 1 ? 1 : 0;
  }
  for (auto& [word, times] : std::span(firsts_).first(firsts)) {
    times = word->own.is_known() ? counts[word->own.row()] : 1;
    runs += word->runs.size();
    prefetch_line(word->runs.data());
    prefetch_line(word->runs.data() + word->runs.size());
  }
  phrases_.resize(phrases);
  for (std::size_t at = 0; at < phrases; ++at)
    prefetch_line(counts + (phrases_[at] = features_.index.find(keys_[at])).row());
  for (const Feature phrase : phrases_) count(phrase, phrase.is_known() ? 1 : 0);
  add_group(next, kWordsLength);

  make_room(runs);
  next = distinct_.data();
  for (const auto [word, times] : std::span(firsts_).first(firsts)) {
    std::span rest = word->runs;
    for (; rest.size() >= 8; rest = rest.subspan(8))
      next = count_block<8>(rest.data(), times, counts, next);
    for (; rest.size() >= 2; rest = rest.subspan(2))
      next = count_block<2>(rest.data(), times, counts, next);
    if (!rest.empty()) count(rest[0], times);
  }
  add_group(next, kRunsLength);
  return {rows_, weights_};
}

}  // namespace zipfvec::classify
