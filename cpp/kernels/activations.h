#pragma once

#include "kernels/kernels.h"
#include "kernels/simd.h"

namespace zipfvec {
namespace {

/// exp(x) for x <= 0, to single precision. It is 0 below -60, so that no later product is a slow
/// subnormal number. A NaN stays one.
ZIPFVEC_INLINE Floats exponential(Floats x) {
  const Ints twos = __builtin_convertvector((x > -60 ? x : splat(-60)) * 1.44269504F - 0.5F, Ints);
  const Floats whole = __builtin_convertvector(twos, Floats);
  const Floats rest = x - whole * 0.693359375F + whole * 2.12194440e-4F;  // log 2, in two parts.
  Floats series = splat(1);
  ZIPFVEC_UNROLL
  for (int order = 7; order > 0; --order) series = 1 + series * (rest * (1.0F / order));
  return x < -60 ? Floats{} : series * from_bits((twos + 127) << 23);
}

inline void tanh_in_place(float* values, std::size_t count) {
  for (Floats *at = vectors(values), *end = at + count / kLanes; at != end; ++at) {
    const Floats small = exponential(*at < 0 ? 2 * *at : -2 * *at);
    const Floats size = (1 - small) / (1 + small);
    *at = *at < 0 ? -size : size;
  }
}

inline void normalise(float* scores, std::size_t count) {
  const int width = ceil_divide(static_cast<int>(count), kLanes);
  Floats* const values = vectors(scores);
  const Ints is_used = lane_numbers(EveryLane{}) < static_cast<int>(count) - (width - 1) * kLanes;
  values[width - 1] = is_used ? values[width - 1] : splat(-__builtin_inff());
  Floats top = values[0], total = {};
  for (int i = 1; i < width; ++i) top = larger(top, values[i]);
  const float largest = largest_lane(top);
  for (int i = 0; i < width; ++i) total += values[i] = exponential(values[i] - largest);
  const float share = 1 / sum_lanes(total);
  for (int i = 0; i < width; ++i) values[i] *= share;
}

inline void softmax(const Softmax& job) {
  const std::size_t rows = job.rows, stride = job.stride / kLanes;
  const float* const priors = job.priors;
  for (std::size_t column = 0; column < job.columns; column += kLanes) {
    Floats* const scores = vectors(job.scores + column);
    Floats top = *scores + *priors;
    for (std::size_t row = 1; row < rows; ++row) {
      const Floats score = scores[row * stride] + priors[row];
      top = score > top ? score : top;
    }
    // Summed in runs, so that a large vocabulary's small terms are not rounded away.
    constexpr std::size_t kRun = 256;
    Floats total = {};
    for (std::size_t first = 0; first < rows; first += kRun) {
      Floats run = {};
      for (std::size_t row = first; row < first + kRun && row < rows; ++row)
        run += scores[row * stride] = exponential(scores[row * stride] + priors[row] - top);
      total += run;
    }
    const Floats share = 1 / total;
    for (std::size_t row = 0; row < rows; ++row) scores[row * stride] *= share;
    for (int lane = 0; lane < kLanes; ++lane)
      job.log_totals[column + lane] = top[lane] + __builtin_logf(total[lane]);
  }
}

}  // namespace
}  // namespace zipfvec
