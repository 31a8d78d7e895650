#pragma once

#include "kernels/simd.h"

namespace zipfvec {
namespace {

constexpr int kSigmoidRange = 8;

/// sigmoid(-x) for x in [0, 8), as one cubic for each unit interval. At eight entries a
/// coefficient, the table is read with register permutations, several times faster than gathers.
struct SigmoidTable {
  alignas(64) float coefficients[4][kLineFloats] = {};

  constexpr SigmoidTable() {
    for (int start = 0; start < kSigmoidRange; ++start) {
      // The cubic through the Chebyshev-Lobatto points 0, 1/4, 3/4 and 1.
      const double a = exact(start), b = exact(start + 0.25), c = exact(start + 0.75),
                   d = exact(start + 1);
      coefficients[0][start] = static_cast<float>(a);
      coefficients[1][start] = static_cast<float>((-19 * a + 24 * b - 8 * c + 3 * d) / 3);
      coefficients[2][start] = static_cast<float>((32 * a - 56 * b + 40 * c - 16 * d) / 3);
      coefficients[3][start] = static_cast<float>((-16 * a + 32 * b - 32 * c + 16 * d) / 3);
    }
  }

  static constexpr double exact(double x) {
    double exponential = 1, term = 1;
    for (int order = 1; order < 60; ++order) exponential += term *= x / order;
    return 1 / (1 + exponential);
  }
};

constexpr SigmoidTable kSigmoid;

/// sigmoid(-|x|), held at its last value beyond the table. A NaN reads the last entry.
ZIPFVEC_INLINE Floats sigmoid_tail(Floats x) {
  const Floats last = splat(kSigmoidRange - 0x1p-20F);
  const Floats size = sizes_of(x);
  const Floats held = size < last ? size : last;
  const Ints interval = __builtin_convertvector(held, Ints);
  const Floats within = held - __builtin_convertvector(interval, Floats);
  Floats value = look_up(kSigmoid.coefficients[3], interval);
  ZIPFVEC_UNROLL
  for (int power = 2; power >= 0; --power)
    value = value * within + look_up(kSigmoid.coefficients[power], interval);
  return value;
}

/// The logistic loss of pairs, and how steeply it falls. A logarithm costs one multiplication,
/// since the probabilities' product is kept as a mantissa and an exponent.
class LogisticLoss {
 public:
  /// Adds the pairs, and returns sigmoid(-margin). That is zero for a margin below `floor`, and
  /// one of kSigmoidRange or more counts for nothing.
  ZIPFVEC_INLINE Floats add(Floats margin, Floats floor) {
    const Floats zero = {}, range = splat(kSigmoidRange);
    const Floats tail = margin < range ? sigmoid_tail(margin) : zero;
    const Floats slope = margin < zero ? 1 - tail : tail;
    const Ints product = bits_of(mantissa_ * (1 - slope));
    exponent_ += (product >> 23) - 127;
    mantissa_ = from_bits((product & 0x007FFFFF) | 0x3F800000);
    const Floats beyond = margin + range;
    beyond_table_ += zero < beyond ? zero : beyond;  // Keeps a NaN.
    return margin < floor ? zero : slope;
  }

  [[nodiscard]] ZIPFVEC_INLINE float total() const {
    const Floats logs = 0.69314718F * __builtin_convertvector(exponent_, Floats) + beyond_table_;
    return -__builtin_logf(multiply_lanes(mantissa_)) - sum_lanes(logs);
  }

 private:
  Floats mantissa_ = splat(1);
  Ints exponent_ = {};
  Floats beyond_table_ = {};
};

}  // namespace
}  // namespace zipfvec
