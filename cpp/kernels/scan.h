#pragma once

#include "kernels/kernels.h"
#include "kernels/simd.h"

namespace zipfvec {
namespace {

inline void project(const Projection& job) {
  const std::size_t whole = job.columns / kLanes * kLanes;
  for (std::size_t index = 0; index < job.count; ++index) {
    const float* const row = job.rows + index * job.stride;
    Floats dots = {}, squares = {};
    for (std::size_t at = 0; at < whole; at += kLanes) {
      const Floats values = loaded(load_unaligned(row + at));
      dots += values * load_unaligned(job.query + at);
      squares += values * values;
    }
    float dot = sum_lanes(dots), square = sum_lanes(squares);
    for (std::size_t at = whole; at < job.columns; ++at) {
      const float value = row[at];
      dot += value * job.query[at];
      square += value * value;
    }
    job.dots[index] = dot;
    job.squares[index] = square;
  }
}

inline RowSize measure(const float* row, int columns) {
  // The bits of sizes are in the sizes' order, with infinity and then the NaNs last.
  const auto later = [](Floats a, Floats b) { return bits_of(a) < bits_of(b) ? b : a; };
  Floats largest = {}, squares = {};
  for (int i = 0; i < ceil_divide(columns, kLanes); ++i) {
    largest = later(largest, sizes_of(vectors(row)[i]));
    squares += vectors(row)[i] * vectors(row)[i];
  }
  return {combine_lanes(largest, later), sum_lanes(squares)};
}

inline std::size_t find_above(const float* scores, float scale, const float* bars,
                              std::size_t first, std::size_t count) {
  constexpr std::size_t kGroup = 64;
  while (first < count) {
    if (first % kGroup == 0 && first + kGroup <= count) {
      Ints above = {};
      ZIPFVEC_UNROLL
      for (std::size_t at = 0; at < kGroup; at += kLanes)
        above |= scale * load_unaligned(scores + first + at) > load_unaligned(bars + first + at);
      if (sum_lanes(__builtin_convertvector(above, Floats)) == 0) {
        first += kGroup;
        continue;
      }
    }
    if (scale * scores[first] > bars[first]) break;
    ++first;
  }
  return first;
}

}  // namespace
}  // namespace zipfvec
