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

  /// Fills `words`. The draws do not depend on how they are split between calls.
  void draw(Random& random, std::span<WordId> words) const;

 private:
  struct Bucket {
    std::uint32_t threshold;
    WordId alias;
  };
  std::vector<Bucket> buckets_;
};

}  // namespace zipfvec
