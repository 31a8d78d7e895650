#pragma once

#include "kernels/numbers.h"

namespace zipfvec {
namespace {

template <class N>
void merge(const Merge& job) {
  const int width = ceil_divide(job.columns, kLanes);
  const Floats* const axis = vectors(job.axis);
  const auto change = [&](int i) ZIPFVEC_INLINE_LAMBDA {
    const Floats start = N::read(job.start, i);
    Floats sum = {};
    for (int copy = 0; copy < job.copy_count; ++copy) sum += N::read(job.copies[copy], i) - start;
    return sum;
  };
  Floats along = {};
  for (int i = 0; i < width; ++i) along += change(i) * axis[i];
  const float correction = (job.axis_weight - job.weight) * sum_lanes(along);
  for (int i = 0; i < width; ++i)
    N::write(job.row, i, N::read(job.row, i) + job.weight * change(i) + correction * axis[i]);
}

template <class N>
void to_floats(const float* row, float unit, int columns, float* floats) {
  for (int i = 0; i < ceil_divide(columns, kLanes); ++i)
    vectors(floats)[i] = unit * N::read(row, i);
}

template <class N>
void from_floats(const float* floats, float unit, int columns, float* row) {
  for (int i = 0; i < ceil_divide(columns, kLanes); ++i)
    N::write(row, i, vectors(floats)[i] * (1 / unit));
}

template <class N>
void absorb(float* changes, float scale, float* floats, float unit, int columns, float* row) {
  for (int i = 0; i < ceil_divide(columns, kLanes); ++i) {
    vectors(floats)[i] += scale * N::read(changes, i);
    N::write(changes, i, Floats{});
  }
  from_floats<N>(floats, unit, columns, row);
}

}  // namespace
}  // namespace zipfvec
