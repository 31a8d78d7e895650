#pragma once

#include "kernels/kernels.h"
#include "kernels/simd.h"

namespace zipfvec {
namespace {

/// Sums Width values of a type from `column` on, which stay in registers while the rows pass.
template <class Value, int Width>
ZIPFVEC_INLINE void sum_block(const WeightedRows& job, std::size_t column, float* sum) {
  constexpr int kStep = sizeof(Value) == sizeof(float) ? 1 : kLanes,
                kLines = ceil_divide(Width * kStep, kLineFloats);
  constexpr std::size_t kAhead = kLines > 2 ? 8 : 24;
  const auto fetch = [&](std::size_t at) ZIPFVEC_INLINE_LAMBDA {
    repeat<kLines>([&](int line) ZIPFVEC_INLINE_LAMBDA {
      __builtin_prefetch(job.rows[at] + column + line * kLineFloats);
    });
  };
  for (std::size_t at = 0; at < kAhead && at < job.count; ++at) fetch(at);
  Value sums[Width] = {};
  for (std::size_t at = 0; at < job.count; ++at) {
    if (at + kAhead < job.count) fetch(at + kAhead);
    const float *const row = job.rows[at] + column, weight = job.weights[at];
    repeat<Width>([&](int i) ZIPFVEC_INLINE_LAMBDA {
      Value values;
      __builtin_memcpy(&values, row + i * kStep, sizeof values);
      sums[i] += weight * values;
    });
  }
  repeat<Width>([&](int i) ZIPFVEC_INLINE_LAMBDA {
    const Value values = sums[i];
    __builtin_memcpy(sum + column + i * kStep, &values, sizeof values);
  });
}

inline void sum_rows(const WeightedRows& job, float* sum) {
  const auto columns = static_cast<int>(job.columns);
  if (columns < kLanes) {
    return with_constant<kLanes - 1>(
        columns, [&](auto width) { sum_block<float, width.kValue>(job, 0, sum); });
  }
  for_blocks<12>(columns / kLanes, [&](auto width, int first) {
    sum_block<Floats, width.kValue>(job, std::size_t{kLanes} * first, sum);
  });
  // The last vector overlaps those before it, so that it ends with the row.
  if (columns % kLanes != 0) sum_block<Floats, 1>(job, job.columns - kLanes, sum);
}

inline void add_to_rows(const WeightedRows& job, const float* change, float scale) {
  float* const* const rows = job.rows;
  const float* const weights = job.weights;
  for (int i = 0; i < ceil_divide(static_cast<int>(job.columns), kLanes); ++i) {
    const Floats part = scale * vectors(change)[i];
    if (largest_lane(sizes_of(part)) == 0) continue;
    for (std::size_t at = 0, count = job.count; at < count; ++at)
      vectors(rows[at])[i] += weights[at] * part;
  }
}

}  // namespace
}  // namespace zipfvec
