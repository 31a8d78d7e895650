#pragma once

#include "kernels/kernels.h"
#include "kernels/simd.h"

namespace zipfvec {
namespace {

constexpr int kBlendBlock = kRegisters / 4;  // Vectors of one row held at once.

/// The block of a later part goes to the second-level cache, which can wait for more lines at once.
template <int Width>
ZIPFVEC_INLINE void prefetch_block(const float* row, int column) {
  ZIPFVEC_UNROLL
  for (int at = 0; at < Width * kLanes; at += kLineFloats)
    __builtin_prefetch(row + column * kLanes + at, 0, 2);
}

template <int Width>
ZIPFVEC_INLINE void blend_block(const Blend& job, const float* weights, std::ptrdiff_t index,
                                int column) {
  Floats sum[Width] = {};
  for (std::ptrdiff_t part = job.ends[index - 1]; part < job.ends[index]; ++part) {
    prefetch_block<Width>(job.parts[part + kPartsAhead], column);
    const Floats* const row = opaque(vectors(job.parts[part]) + column);
    ZIPFVEC_UNROLL
    for (int i = 0; i < Width; ++i) sum[i] += weights[part] * row[i];
  }
  Floats* const blend = vectors(job.blends + index * job.stride) + column;
  Floats* const start = vectors(job.starts + index * job.stride) + column;
  ZIPFVEC_UNROLL
  for (int i = 0; i < Width; ++i) blend[i] = start[i] = sum[i];
}

inline void blend(const Blend& given, const float* weights) {
  const Blend job = given;
  for (std::ptrdiff_t index = 0; index < job.count; ++index) {
    for_blocks<kBlendBlock>(ceil_divide(job.columns, kLanes), [&](auto size, int column) {
      blend_block<size.kValue>(job, weights, index, column);
    });
  }
}

template <int Width>
ZIPFVEC_INLINE void spread_block(const Blend& job, const Floats* axis, float length,
                                 const Share* shares, std::ptrdiff_t index, int column) {
  const Floats* const change = vectors(job.blends + index * job.stride) + column;
  Floats along[Width], across[Width];
  ZIPFVEC_UNROLL
  for (int i = 0; i < Width; ++i) {
    along[i] = length * axis[column + i];
    across[i] = change[i] - along[i];
  }
  for (std::ptrdiff_t part = job.ends[index] - 1, first = job.ends[index - 1]; part >= first;
       --part) {
    prefetch_block<Width>(job.parts[part - kPartsAhead], column);
    Floats* const row = opaque(vectors(job.parts[part]) + column);
    const Share share = shares[part];
    ZIPFVEC_UNROLL
    for (int i = 0; i < Width; ++i)
      row[i] = row[i] + share.across * across[i] + share.along * along[i];
  }
}

// From the last blend to the first, since its parts are the likeliest to be in the cache still.
inline void spread(const Blend& given, const float* axis, const Share* shares) {
  const Blend job = given;
  const int width = ceil_divide(job.columns, kLanes);
  for (std::ptrdiff_t index = job.count - 1; index >= 0; --index) {
    Floats* const change = vectors(job.blends + index * job.stride);
    const Floats* const start = vectors(job.starts + index * job.stride);
    Floats products = {};
    for (int i = 0; i < width; ++i) products += (change[i] -= start[i]) * vectors(axis)[i];
    const float length = sum_lanes(products);
    for_blocks<kBlendBlock>(width, [&](auto size, int column) {
      spread_block<size.kValue>(job, vectors(axis), length, shares, index, column);
    });
  }
}

}  // namespace
}  // namespace zipfvec
