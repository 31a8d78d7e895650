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
  // Each addition waits for the last, so narrow rows take turns at several sums.
  constexpr int kTurns = Width <= 2 ? 4 : 1;
  Value sums[kTurns * Width] = {};
  const auto add = [&](std::size_t at, int turn) ZIPFVEC_INLINE_LAMBDA {
    if (at + kAhead < job.count) fetch(at + kAhead);
    const float *const row = job.rows[at] + column, weight = job.weights[at];
    repeat<Width>([&](int i) ZIPFVEC_INLINE_LAMBDA {
      Value values;
      __builtin_memcpy(&values, row + i * kStep, sizeof values);
      sums[turn * Width + i] += weight * values;
    });
  };
  std::size_t at = 0;
  for (; at + kTurns <= job.count; at += kTurns)
    repeat<kTurns>([&](int turn) ZIPFVEC_INLINE_LAMBDA { add(at + turn, turn); });
  for (; kTurns > 1 && at < job.count; ++at) add(at, 0);
  repeat<Width>([&](int i) ZIPFVEC_INLINE_LAMBDA {
    Value values = sums[i];
    repeat<kTurns - 1>([&](int turn)
                           ZIPFVEC_INLINE_LAMBDA { values += sums[(turn + 1) * Width + i]; });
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

inline void dot_rows(const WeightedRows& job, const float* query, float* dots) {
  constexpr int kGroup = 4;  // Few rows waste little, and a group's sums are folded together.
  const int width = ceil_divide(static_cast<int>(job.columns), kLanes);
  for (std::size_t first = 0; first < job.count; first += kLanes) {
    Floats sums[kLanes] = {};
    for (int group = 0; group < kLanes && first + group < job.count; group += kGroup) {
      const Floats* rows[kGroup];
      Floats own[kGroup] = {};
      repeat<kGroup>([&](int k) ZIPFVEC_INLINE_LAMBDA {
        const std::size_t at = first + group + k;
        rows[k] = vectors(job.rows[at < job.count ? at : first]);
      });
      for (int i = 0; i < width; ++i) {
        repeat<kGroup>([&](int k)
                           ZIPFVEC_INLINE_LAMBDA { own[k] += rows[k][i] * vectors(query)[i]; });
      }
      repeat<kGroup>([&](int k) ZIPFVEC_INLINE_LAMBDA { sums[group + k] = own[k]; });
    }
    *vectors(dots + first) = transposed_sums(sums);
  }
}

}  // namespace
}  // namespace zipfvec
