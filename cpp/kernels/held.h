#pragma once

#include "kernels/simd.h"

namespace zipfvec {
namespace {

/// The most vectors that are held at once. With 16 registers, that leaves three to work in.
constexpr int kMostHeld = 13;

/// A block of one row, in registers. Other rows stream past it, so that a multiply-add and its load
/// are one instruction. Their vectors lie `Pitch` apart.
template <int Width>
struct Held {
  Floats at[Width];

  ZIPFVEC_INLINE void load(const Floats* block) {
    ZIPFVEC_UNROLL
    for (int i = 0; i < Width; ++i) at[i] = loaded(block[i]);
  }
  template <int Pitch = 1>
  ZIPFVEC_INLINE void load(float weight, const Floats* block) {
    ZIPFVEC_UNROLL
    for (int i = 0; i < Width; ++i) at[i] = weight * block[i * Pitch];
  }
  template <int Pitch = 1>
  ZIPFVEC_INLINE void add(float weight, const Floats* block) {
    ZIPFVEC_UNROLL
    for (int i = 0; i < Width; ++i) at[i] += weight * block[i * Pitch];
  }
  ZIPFVEC_INLINE void scale(float factor) {
    ZIPFVEC_UNROLL
    for (int i = 0; i < Width; ++i) at[i] *= factor;
  }
  template <int Pitch = 1>
  ZIPFVEC_INLINE void store(Floats* block) const {
    ZIPFVEC_UNROLL
    for (int i = 0; i < Width; ++i) block[i * Pitch] = at[i];
  }
  ZIPFVEC_INLINE void add_to(Floats* block) const {
    ZIPFVEC_UNROLL
    for (int i = 0; i < Width; ++i) block[i] += at[i];
  }
  /// Adds the dot product to `sum`, whose lanes are still to be summed.
  template <int Pitch = 1>
  [[nodiscard]] ZIPFVEC_INLINE Floats dot(const Floats* block, Floats sum) const {
    Floats halves[2] = {sum, at[0] * block[0]};
    ZIPFVEC_UNROLL
    for (int i = 1; i < Width; ++i) halves[(i + 1) % 2] += at[i] * block[i * Pitch];
    return halves[0] + halves[1];
  }
};

}  // namespace
}  // namespace zipfvec
