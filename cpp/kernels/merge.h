#pragma once

#include "kernels/kernels.h"
#include "kernels/simd.h"

namespace zipfvec {
namespace {

inline void merge(const Merge& job) {
  const int width = ceil_divide(job.columns, kLanes);
  const float weight = job.weight;
  const Floats* const start = vectors(job.start);
  const Floats* const axis = vectors(job.axis);
  Floats* const row = vectors(job.row);
  Floats along = {};
  for (int i = 0; i < width; ++i) {
    Floats change = {};
    for (int copy = 0; copy < job.copy_count; ++copy)
      change += vectors(job.copies[copy])[i] - start[i];
    along += change * axis[i];
    row[i] += weight * change;
  }
  const float correction = (job.axis_weight - weight) * sum_lanes(along);
  for (int i = 0; i < width; ++i) row[i] += correction * axis[i];
}

}  // namespace
}  // namespace zipfvec
