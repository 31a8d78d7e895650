#pragma once

#include "kernels/fetcher.h"
#include "kernels/numbers.h"

namespace zipfvec {
namespace {

constexpr int kBlendBlock = kRegisters / 4;  // Vectors of one row held at once.

template <class N, int Width>
ZIPFVEC_INLINE void blend_block(const Blend& job, const float* weights, std::ptrdiff_t index,
                                int column) {
  typename N::Mean sum[Width] = {};
  for (std::ptrdiff_t part = job.ends[index - 1]; part < job.ends[index]; ++part) {
    fetch_block<Width>(job.parts[part + kPartsAhead], column);
    const Floats* const row = opaque(vectors(job.parts[part]) + column);
    const Floats weight = N::weight(weights[part]);
    ZIPFVEC_UNROLL
    for (int i = 0; i < Width; ++i) sum[i].add(weight, row[i]);
  }
  Floats* const blend = vectors(job.blends + index * job.stride) + column;
  Floats* const start = vectors(job.starts + index * job.stride) + column;
  ZIPFVEC_UNROLL
  for (int i = 0; i < Width; ++i) blend[i] = start[i] = sum[i].value();
}

template <class N>
void blend(const Blend& given, const float* weights) {
  const Blend job = given;
  for (std::ptrdiff_t index = 0; index < job.count; ++index) {
    for_blocks<kBlendBlock>(ceil_divide(job.columns, N::kInVector), [&](auto size, int column) {
      blend_block<N, size.kValue>(job, weights, index, column);
    });
  }
}

/// In 16 bits a change is spread at this many times its size, which keeps parts of a unit.
template <class N>
constexpr float kMagnified = N::kIsFixed ? 8 : 1;

/// The blend holds the change across the axis by now, and its start the change along it.
template <class N, int Width>
ZIPFVEC_INLINE void spread_block(const Blend& job, const Share* shares, std::ptrdiff_t index,
                                 int column) {
  const Scaler<N> scaler(1 / kMagnified<N>, job.dice + 64 * static_cast<std::uint32_t>(index));
  Floats along[Width], across[Width];
  ZIPFVEC_UNROLL
  for (int i = 0; i < Width; ++i) {
    along[i] = vectors(job.starts + index * job.stride)[column + i];
    across[i] = vectors(job.blends + index * job.stride)[column + i];
  }
  for (std::ptrdiff_t part = job.ends[index] - 1, first = job.ends[index - 1]; part >= first;
       --part) {
    fetch_block<Width>(job.parts[part - kPartsAhead], column);
    Floats* const row = opaque(vectors(job.parts[part]) + column);
    const Floats of_along = N::weight(shares[part].along),
                 of_across = N::weight(shares[part].across);
    ZIPFVEC_UNROLL
    for (int i = 0; i < Width; ++i) {
      const Floats change = N::plus(N::times(of_across, across[i]), N::times(of_along, along[i]));
      row[i] = N::plus(row[i], scaler(change));
    }
  }
}

// From the last blend to the first, since its parts are the likeliest to be in the cache still.
template <class N>
void spread(const Blend& given, const float* axis, const Share* shares) {
  const Blend job = given;
  const int width = ceil_divide(job.columns, kLanes);
  for (std::ptrdiff_t index = job.count - 1; index >= 0; --index) {
    float* const blend = job.blends + index * job.stride;
    float* const start = job.starts + index * job.stride;
    const auto change = [&](int i) {
      return kMagnified<N> * (N::read(blend, i) - N::read(start, i));
    };
    Floats products = {};
    for (int i = 0; i < width; ++i) products += change(i) * vectors(axis)[i];
    const float length = sum_lanes(products);
    for (int i = 0; i < width; ++i) {
      const Floats along = length * vectors(axis)[i];
      N::write(blend, i, change(i) - along);
      N::write(start, i, along);
    }
    for_blocks<kBlendBlock>(ceil_divide(job.columns, N::kInVector), [&](auto size, int column) {
      spread_block<N, size.kValue>(job, shares, index, column);
    });
  }
}

}  // namespace
}  // namespace zipfvec
