#include "noise/zipf.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

#include "base/error.h"

namespace zipfvec {

ZipfFit fit_zipf(std::vector<double> counts, ZipfMethod method, double shift) {
  std::erase(counts, 0);
  if (counts.size() < 2) throw Error("fitting Zipf's law needs two words or more");
  if (!std::ranges::is_sorted(counts, std::greater{})) std::ranges::sort(counts, std::greater{});

  // Means weighted by 1 / rank of x = log rank and y = log count, both from the first word's.
  const double log_first = std::log(1 + shift), log_top = std::log(counts[0]);
  double weights = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;
  for (std::size_t index = 0; index < counts.size(); ++index) {
    const auto rank = static_cast<double>(index + 1);
    const double log_rank = std::log(rank + shift) - log_first;
    const double log_share = std::log(counts[index]) - log_top;
    weights += 1 / rank;
    x += log_rank / rank;
    y += log_share / rank;
    xx += log_rank * log_rank / rank;
    xy += log_rank * log_share / rank;
    yy += log_share * log_share / rank;
  }
  for (double* sum : {&x, &y, &xx, &xy, &yy}) *sum /= weights;

  const bool through_top = method == ZipfMethod::wlse2;
  const double beta = through_top ? -xy / xx : -(xy - x * y) / (xx - x * x);  // Eq. 16, 14
  const double lift = through_top ? 0 : y + beta * x;
  const double log_gamma = log_top + lift + beta * log_first;      // Eq. 15
  const double critical_count = std::exp(log_gamma / (1 + beta));  // Eq. 12
  const double residual = yy + 2 * beta * xy + beta * beta * xx - lift * lift;
  return {std::abs(beta), std::exp(log_gamma), critical_count,
          critical_rate(critical_count / std::accumulate(counts.begin(), counts.end(), 0.0)),
          yy > 0 ? 1 - residual / (yy - y * y) : 0};
}

double critical_rate(double frequency) {
  return frequency / (std::numbers::phi * std::numbers::phi);
}

double keep_probability(double frequency, double rate) {
  if (rate == 0 || frequency == 0) return 1;
  return std::min(1.0, std::sqrt(rate / frequency) + rate / frequency);
}

double total_count(std::span<const std::uint64_t> counts) {
  return static_cast<double>(std::accumulate(counts.begin(), counts.end(), std::uint64_t{0}));
}

}  // namespace zipfvec
