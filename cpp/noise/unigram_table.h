#pragma once

#include <span>
#include <vector>

#include "base/limits.h"
#include "base/random.h"

namespace zipfvec {

/// Weights scaled to sum to 1. Refuses a negative or non-finite weight, and all zeros.
std::vector<double> noise_probabilities(std::span<const double> weights);

/// Draws words by the alias method: constant time, eight bytes a word.
class UnigramTable {
 public:
  UnigramTable() = default;
  explicit UnigramTable(std::span<const double> probabilities);

  WordId draw(Random& random) const {
    // The product's high half picks a bucket, and its low half a side.
    const Uint128 product = static_cast<Uint128>(random.next()) * buckets_.size();
    const auto own = static_cast<WordId>(product >> 64);
    const Bucket bucket = buckets_[own];
    const WordId keep =
        -static_cast<WordId>(static_cast<std::uint32_t>(product >> 32) < bucket.threshold);
    return (own & keep) | (bucket.alias & ~keep);  // A branch here could not be predicted.
  }

 private:
  struct Bucket {
    std::uint32_t threshold;
    WordId alias;
  };
  std::vector<Bucket> buckets_;
};

}  // namespace zipfvec
