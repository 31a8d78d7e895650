#include "noise/unigram_table.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.h"
#include "base/prefetch.h"

namespace zipfvec {

std::vector<double> noise_probabilities(std::span<const double> weights) {
  double heaviest = 0;
  for (std::size_t id = 0; id < weights.size(); ++id) {
    if (!std::isfinite(weights[id]) || weights[id] < 0) {
      throw Error("noise weights must be finite and not negative, but weight ", id, " is ",
                  weights[id]);
    }
    heaviest = std::max(heaviest, weights[id]);
  }
  if (heaviest == 0) throw Error("all noise weights are zero");
  std::vector<double> probabilities;
  double total = 0;
  for (const double weight : weights) total += probabilities.emplace_back(weight / heaviest);
  for (double& probability : probabilities) probability /= total;
  return probabilities;
}

void AliasMaker::fill(std::span<const double> probabilities, AliasBucket* buckets) {
  mass_.clear(), light_.clear(), heavy_.clear();
  for (WordId id = 0; id < probabilities.size(); ++id) {
    mass_.push_back(probabilities[id] * static_cast<double>(probabilities.size()));
    (mass_[id] < 1 ? light_ : heavy_).push_back(id);
    buckets[id] = {0, id};  // What rounding leaves over is a full bucket.
  }
  while (!light_.empty() && !heavy_.empty()) {
    const WordId taker = light_.back();
    const WordId giver = heavy_.back();
    light_.pop_back();
    buckets[taker] = {static_cast<std::uint32_t>(mass_[taker] * 0x1p32), giver};
    mass_[giver] = (mass_[giver] + mass_[taker]) - 1;
    if (mass_[giver] < 1) {
      heavy_.pop_back();
      light_.push_back(giver);
    }
  }
}

UnigramTable::UnigramTable(std::span<const double> probabilities) : buckets_(probabilities.size()) {
  AliasMaker().fill(probabilities, buckets_.data());
}

void UnigramTable::draw(Random& random, std::span<WordId> words) const {
  constexpr std::size_t kGroup = 128;
  std::array<std::uint32_t, kGroup> sides;
  Random local = random;  // Stays in registers.
  for (std::size_t first = 0; first < words.size(); first += kGroup) {
    const std::span group = words.subspan(first, std::min(kGroup, words.size() - first));
    for (std::size_t at = 0; at < group.size(); ++at) {
      // The product's high half picks a bucket, and its low half a side.
      const Uint128 product = static_cast<Uint128>(local.next()) * buckets_.size();
      group[at] = static_cast<WordId>(product >> 64);
      sides[at] = static_cast<std::uint32_t>(product >> 32);
      prefetch_line(&buckets_[group[at]]);
    }
    for (std::size_t at = 0; at < group.size(); ++at) {
      const AliasBucket bucket = buckets_[group[at]];
      const WordId keep = -static_cast<WordId>(sides[at] < bucket.threshold);
      group[at] = (group[at] & keep) | (bucket.alias & ~keep);  // No branch could be predicted.
    }
  }
  random = local;
}

}  // namespace zipfvec
