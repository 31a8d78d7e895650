#pragma once

#include "kernels/numbers.h"

namespace zipfvec {
namespace {

/// The most vectors that are held at once. With 16 registers, that leaves three to work in.
/// Each size is compiled apart, so builds that only check the code ask for fewer.
#ifndef ZIPFVEC_MOST_HELD
#define ZIPFVEC_MOST_HELD 13
#endif
constexpr int kMostHeld = ZIPFVEC_MOST_HELD;

/// A block of one row, in registers. Other rows stream past it, so that a multiplication and its
/// load are one instruction. Their vectors lie `Pitch` apart.
template <class N, int Width>
struct Held {
  Floats at[Width];

  ZIPFVEC_INLINE void load(const Floats* block) {
    ZIPFVEC_UNROLL
    for (int i = 0; i < Width; ++i) at[i] = loaded(block[i]);
  }
  template <int Pitch = 1>
  ZIPFVEC_INLINE void load(Floats weight, const Floats* block) {
    ZIPFVEC_UNROLL
    for (int i = 0; i < Width; ++i) at[i] = N::times(weight, block[i * Pitch]);
  }
  ZIPFVEC_INLINE void add(const Floats* block) {
    ZIPFVEC_UNROLL
    for (int i = 0; i < Width; ++i) at[i] = N::plus(at[i], block[i]);
  }
  template <int Pitch = 1>
  ZIPFVEC_INLINE void add(Floats weight, const Floats* block) {
    ZIPFVEC_UNROLL
    for (int i = 0; i < Width; ++i)
      at[i] = N::small_plus(at[i], N::times(weight, block[i * Pitch]));
  }
  ZIPFVEC_INLINE void scale(const Scaler<N>& scaler) {
    ZIPFVEC_UNROLL
    for (int i = 0; i < Width; ++i) at[i] = scaler(at[i]);
  }
  template <int Pitch = 1>
  ZIPFVEC_INLINE void store(Floats* block) const {
    ZIPFVEC_UNROLL
    for (int i = 0; i < Width; ++i) block[i * Pitch] = at[i];
  }
  ZIPFVEC_INLINE void add_to(Floats* block) const {
    ZIPFVEC_UNROLL
    for (int i = 0; i < Width; ++i) block[i] = N::plus(block[i], at[i]);
  }
  ZIPFVEC_INLINE void add_to(Floats weight, Floats* block) const {
    ZIPFVEC_UNROLL
    for (int i = 0; i < Width; ++i) block[i] = N::plus(block[i], N::times(weight, at[i]));
  }
  /// The dot product, whose lanes are still to be summed.
  template <int Pitch = 1>
  [[nodiscard]] ZIPFVEC_INLINE Floats dot(const Floats* block) const {
    Floats halves[2] = {};
    ZIPFVEC_UNROLL
    for (int i = 0; i < Width; ++i) {
      const Floats products = N::products(at[i], block[i * Pitch]);
      halves[i % 2] = i < 2 ? products : N::add_sums(halves[i % 2], products);
    }
    return N::sums(N::add_sums(halves[0], halves[1]));
  }
};

}  // namespace
}  // namespace zipfvec
