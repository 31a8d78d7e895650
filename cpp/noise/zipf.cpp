#include "noise/zipf.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

#include "base/error.h"

namespace zipfvec {

ZipfFit fit_zipf(std::span<const std::uint64_t> counts, ZipfMethod method) {
  std::vector<std::uint64_t> ranked(counts.begin(), counts.end());
  std::erase(ranked, 0);
  if (ranked.size() < 2) throw Error("fitting Zipf's law needs two words or more");
  if (!std::ranges::is_sorted(ranked, std::greater{})) std::ranges::sort(ranked, std::greater{});

  // Means weighted by 1 / rank of x = log rank and y = log(count / top count).
  const double log_top = std::log(static_cast<double>(ranked[0]));
  double weights = 0, x = 0, y = 0, xx = 0, xy = 0;
  for (std::size_t index = 0; index < ranked.size(); ++index) {
    const auto rank = static_cast<double>(index + 1);
    const double log_rank = std::log(rank);
    const double log_share = std::log(static_cast<double>(ranked[index])) - log_top;
    weights += 1 / rank;
    x += log_rank / rank;
    y += log_share / rank;
    xx += log_rank * log_rank / rank;
    xy += log_rank * log_share / rank;
  }
  for (double* sum : {&x, &y, &xx, &xy}) *sum /= weights;

  const bool through_top = method == ZipfMethod::wlse2;
  const double beta = through_top ? -xy / xx : -(xy - x * y) / (xx - x * x);  // Eq. 16, 14
  const double log_gamma = log_top + (through_top ? 0 : y + beta * x);        // Eq. 15
  const double critical_count = std::exp(log_gamma / (1 + beta));             // Eq. 12
  const double rate =
      critical_count / total_count(ranked) / (std::numbers::phi * std::numbers::phi);  // Eq. 13
  return {std::abs(beta), std::exp(log_gamma), critical_count, rate};
}

double keep_probability(double frequency, double rate) {
  if (rate == 0 || frequency == 0) return 1;
  return std::min(1.0, std::sqrt(rate / frequency) + rate / frequency);
}

double total_count(std::span<const std::uint64_t> counts) {
  return static_cast<double>(std::accumulate(counts.begin(), counts.end(), std::uint64_t{0}));
}

}  // namespace zipfvec
