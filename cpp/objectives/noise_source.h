#pragma once

#include <span>
#include <vector>

#include "noise/unigram_table.h"

namespace zipfvec {

/// What negative sampling and NCE draw from.
struct NoiseSource {
  NoiseSource() = default;
  /// `kept` is how often each word is a target, and `weights` its share of the noise.
  NoiseSource(std::span<const double> kept, std::span<const double> weights, int draw_count,
              bool is_nce);

  UnigramTable table;
  int draws = 0;
  /// What NCE adds to each word's score. Empty for negative sampling.
  std::vector<float> nce_offsets;
  /// How often the likeliest word is among one example's draws.
  double busiest = 0;
};

}  // namespace zipfvec
