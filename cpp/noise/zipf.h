#pragma once

#include <cstdint>
#include <span>
#include <vector>

// Equation numbers are those of Jiao, King and Lyu, "Improving Word Representations: A
// Sub-sampled Unigram Distribution for Negative Sampling".

namespace zipfvec {

enum class ZipfMethod { wlse1, wlse2 };

struct ZipfFit {
  double beta;
  double gamma;
  double critical_count;  ///< Eq. 12, which holds for the law without a shift.
  double rate;            ///< t_c
  /// The share of the variance of log count that the law explains, weighted by 1 / rank.
  double r_squared;
};

/// Fits count = gamma / (rank + shift)^beta (Eq. 9) to the positive counts, in any order.
ZipfFit fit_zipf(std::vector<double> counts, ZipfMethod method, double shift = 0);

/// Eq. 13: the rate at which a word of this frequency is the commonest that is always kept.
double critical_rate(double frequency);

/// Eq. 5, capped at 1. `frequency` is a count over the corpus size. A rate of 0 keeps all.
double keep_probability(double frequency, double rate);

double total_count(std::span<const std::uint64_t> counts);

}  // namespace zipfvec
