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
class Held {
 public:
  [[nodiscard]] ZIPFVEC_INLINE Floats operator[](int i) const { return Floats(at_[i]); }

  /// Sets each vector i to `vector(i)`.
  template <class Make>
  ZIPFVEC_INLINE void set(const Make& vector) {
    ZIPFVEC_UNROLL
    for (int i = 0; i < Width; ++i) at_[i] = typename N::Numbers(vector(i));
  }
  ZIPFVEC_INLINE void load(const Floats* block) {
    set([&](int i) ZIPFVEC_INLINE_LAMBDA { return loaded(block[i]); });
  }
  template <int Pitch = 1>
  ZIPFVEC_INLINE void load(Floats weight, const Floats* block) {
    set([&](int i) ZIPFVEC_INLINE_LAMBDA { return N::times(weight, block[i * Pitch]); });
  }
  ZIPFVEC_INLINE void add(const Floats* block) {
    set([&](int i) ZIPFVEC_INLINE_LAMBDA { return N::plus(Floats(at_[i]), block[i]); });
  }
  template <int Pitch = 1>
  ZIPFVEC_INLINE void add(Floats weight, const Floats* block) {
    set([&](int i) ZIPFVEC_INLINE_LAMBDA {
      return N::small_plus(Floats(at_[i]), N::times(weight, block[i * Pitch]));
    });
  }
  /// By a factor of any size. In 16 bits a weight is at most 1, so the rest is done by doubling.
  ZIPFVEC_INLINE void multiply(float factor) {
    for (; N::kIsFixed && factor > 1; factor /= 2)
      set([&](int i) ZIPFVEC_INLINE_LAMBDA { return N::plus(Floats(at_[i]), Floats(at_[i])); });
    const Floats weight = N::weight(factor);
    set([&](int i) ZIPFVEC_INLINE_LAMBDA { return N::times(weight, Floats(at_[i])); });
  }
  ZIPFVEC_INLINE void scale(const Scaler<N>& scaler) {
    set([&](int i) ZIPFVEC_INLINE_LAMBDA { return scaler(Floats(at_[i])); });
  }

  template <int Pitch = 1>
  ZIPFVEC_INLINE void store(Floats* block) const {
    ZIPFVEC_UNROLL
    for (int i = 0; i < Width; ++i) block[i * Pitch] = Floats(at_[i]);
  }
  ZIPFVEC_INLINE void add_to(Floats* block) const {
    ZIPFVEC_UNROLL
    for (int i = 0; i < Width; ++i) block[i] = N::plus(block[i], Floats(at_[i]));
  }
  ZIPFVEC_INLINE void add_to(Floats weight, const Scaler<N>& scaler, Floats* block) const {
    ZIPFVEC_UNROLL
    for (int i = 0; i < Width; ++i)
      block[i] = N::plus(block[i], scaler(N::times(weight, Floats(at_[i]))));
  }
  /// The dot product, whose lanes are still to be summed.
  template <int Pitch = 1>
  [[nodiscard]] ZIPFVEC_INLINE Floats dot(const Floats* block) const {
    typename N::Sums halves[2] = {};
    ZIPFVEC_UNROLL
    for (int i = 0; i < Width; ++i) {
      const auto products = N::products(Floats(at_[i]), block[i * Pitch]);
      halves[i % 2] = i < 2 ? products : halves[i % 2] + products;
    }
    return N::sums(halves[0] + halves[1]);
  }

 private:
  typename N::Numbers at_[Width];
};

}  // namespace
}  // namespace zipfvec
