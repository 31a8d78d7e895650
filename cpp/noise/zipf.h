#pragma once

#include <cstdint>
#include <span>

// Equation numbers are those of Jiao, King and Lyu, "Improving Word Representations: A
// Sub-sampled Unigram Distribution for Negative Sampling".

namespace zipfvec {

enum class ZipfMethod { wlse1, wlse2 };

struct ZipfFit {
  double beta;
  double gamma;
  double critical_count;
  double rate;  ///< t_c
};

/// Fits count = gamma / rank^beta (Eq. 9) to the positive counts, in any order.
ZipfFit fit_zipf(std::span<const std::uint64_t> counts, ZipfMethod method);

/// Eq. 5, capped at 1. `frequency` is a count over the corpus size. A rate of 0 keeps all.
double keep_probability(double frequency, double rate);

double total_count(std::span<const std::uint64_t> counts);

}  // namespace zipfvec
