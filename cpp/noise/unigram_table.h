#pragma once

#include <span>
#include <vector>

#include "base/limits.h"
#include "base/random.h"

namespace zipfvec {

/// Weights scaled to sum to 1. Refuses a negative or non-finite weight, and all zeros.
std::vector<double> noise_probabilities(std::span<const double> weights);

/// A draw that falls on a bucket takes its own item if 32 random bits are under the threshold.
struct AliasBucket {
  std::uint32_t threshold;
  WordId alias;
};

/// Makes tables for the alias method, and keeps its room from one to the next.
class AliasMaker {
 public:
  /// There is a bucket for each probability.
  void fill(std::span<const double> probabilities, AliasBucket* buckets);

 private:
  std::vector<double> mass_;
  std::vector<WordId> light_, heavy_;
};

/// Draws words by the alias method: constant time, eight bytes a word.
class UnigramTable {
 public:
  UnigramTable() = default;
  explicit UnigramTable(std::span<const double> probabilities);

  /// Fills `words`. The draws do not depend on how they are split between calls.
  void draw(Random& random, std::span<WordId> words) const;

 private:
  std::vector<AliasBucket> buckets_;
};

}  // namespace zipfvec
