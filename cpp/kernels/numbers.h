#pragma once

#include "kernels/kernels.h"
#include "kernels/simd.h"

#if defined(ZIPFVEC_AVX512) || defined(ZIPFVEC_AVX2)
#include <immintrin.h>
#elif defined(ZIPFVEC_NEON)
#include <arm_neon.h>
#endif

// The arithmetic of the two types of number that a row can have. Rows are `Floats` in memory for
// both, and a weight takes a float's place, so the kernels are written once. What a loop carries
// has the type `Numbers` or `Sums`, since GCC would copy it at each cast.

namespace zipfvec {
namespace {

struct Float32 {
  static constexpr bool kIsFixed = false;
  static constexpr int kInVector = kLanes;
  using Numbers = Floats;
  using Sums = Floats;

  ZIPFVEC_INLINE static Floats plus(Floats a, Floats b) { return a + b; }
  /// For a sum of products whose weights add up to at most 1.
  ZIPFVEC_INLINE static Floats small_plus(Floats a, Floats b) { return a + b; }
  ZIPFVEC_INLINE static Floats times(Floats weight, Floats values) { return weight * values; }

  /// A factor as `times` takes it: from a float, and from a step's gradients.
  ZIPFVEC_INLINE static Floats weight(float factor) { return splat(factor); }
  ZIPFVEC_INLINE static Floats weight_at(const float* made) { return splat(*made); }

  /// Partial sums of a dot product, and those as floats.
  ZIPFVEC_INLINE static Sums products(Floats a, Floats b) { return a * b; }
  ZIPFVEC_INLINE static Floats sums(Sums partial) { return partial; }

  /// kLanes numbers of a row, from number `index * kLanes` on.
  ZIPFVEC_INLINE static Floats read(const float* row, int index) { return vectors(row)[index]; }
  ZIPFVEC_INLINE static void write(float* row, int index, Floats values) {
    vectors(row)[index] = values;
  }

  /// A sum of vectors, whose weights add up to at most 1. It is rounded only at the end.
  struct Mean {
    ZIPFVEC_INLINE void add(Floats weight, Floats values) { sum += weight * values; }
    [[nodiscard]] ZIPFVEC_INLINE Floats value() const { return sum; }
    Floats sum;
  };
};

#if defined(ZIPFVEC_AVX512) || defined(ZIPFVEC_AVX2) || defined(ZIPFVEC_NEON)
#define ZIPFVEC_HAS_INT16

#ifdef ZIPFVEC_AVX512
#define ZIPFVEC_ON_SHORTS(x86, arm, a, b) Floats(_mm512_##x86##_epi16(__m512i(a), __m512i(b)))
#elif defined(ZIPFVEC_AVX2)
#define ZIPFVEC_ON_SHORTS(x86, arm, a, b) Floats(_mm256_##x86##_epi16(__m256i(a), __m256i(b)))
#else
#define ZIPFVEC_ON_SHORTS(x86, arm, a, b) Floats(arm##_s16(int16x8_t(a), int16x8_t(b)))
ZIPFVEC_INLINE int32x4_t pair_products_s16(int16x8_t a, int16x8_t b) {
  return vmlal_high_s16(vmull_s16(vget_low_s16(a), vget_low_s16(b)), a, b);
}
#endif

/// Whole multiples of a unit. Sums stop at the ends of the range. A weight is a fraction of 2^15.
struct Int16 {
  static constexpr bool kIsFixed = true;
  static constexpr int kInVector = 2 * kLanes;
  using Words = unsigned __attribute__((vector_size(4 * kLanes)));
  using Numbers = std::int16_t __attribute__((vector_size(4 * kLanes)));
  using Sums = Words;
  using Shorts = std::int16_t __attribute__((vector_size(2 * kLanes)));

  ZIPFVEC_INLINE static Floats plus(Floats a, Floats b) {
    return ZIPFVEC_ON_SHORTS(adds, vqaddq, a, b);
  }
  /// More of a core's units can add than can saturate.
  ZIPFVEC_INLINE static Floats small_plus(Floats a, Floats b) {
    return ZIPFVEC_ON_SHORTS(add, vaddq, a, b);
  }
  ZIPFVEC_INLINE static Floats times(Floats weight, Floats values) {
    return ZIPFVEC_ON_SHORTS(mulhrs, vqrdmulhq, weight, values);
  }

  ZIPFVEC_INLINE static Floats twice(int value) {
    return Floats(Words{} + (static_cast<unsigned>(value) & 0xFFFF) * 0x10001);
  }
  ZIPFVEC_INLINE static Floats weight(float factor) {
    return twice(static_cast<int>(factor * kMostUnits));
  }
  /// Each lane, times `scale`, as `weight_at` reads it.
  ZIPFVEC_INLINE static Floats weights(Floats factors, float scale) {
    const Words low = Words(rounded(factors * (scale * kMostUnits))) & 0xFFFF;
    return Floats(low | low << 16);
  }
  ZIPFVEC_INLINE static Floats weight_at(const float* made) {
    return Floats(Words{} + __builtin_bit_cast(unsigned, *made));
  }

  ZIPFVEC_INLINE static Sums products(Floats a, Floats b) {
    return Sums(ZIPFVEC_ON_SHORTS(madd, pair_products, a, b));
  }
  ZIPFVEC_INLINE static Floats sums(Sums partial) {
    return __builtin_convertvector(Ints(partial), Floats);
  }

  ZIPFVEC_INLINE static Floats read(const float* row, int index) {
    Shorts numbers;
    __builtin_memcpy(&numbers, row + index * (kLanes / 2), sizeof numbers);
    return __builtin_convertvector(widened(numbers), Floats);
  }
  ZIPFVEC_INLINE static void write(float* row, int index, Floats values) {
    const Shorts numbers =
        __builtin_convertvector(rounded(clamped(values, -kMostUnits - 1, kMostUnits)), Shorts);
    __builtin_memcpy(row + index * (kLanes / 2), &numbers, sizeof numbers);
  }

  /// In 32 bits, for the numbers at even places and at odd ones.
  struct Mean {
    ZIPFVEC_INLINE void add(Floats weight, Floats values) {
#ifdef ZIPFVEC_NEON
      const auto each = int16x4_t(vget_low_s16(int16x8_t(weight)));
      even = Words(vmlal_s16(int32x4_t(even), vmovn_s32(int32x4_t(values)), each));
      odd = Words(vmlal_s16(int32x4_t(odd), vshrn_n_s32(int32x4_t(values), 16), each));
#else
      even += products(Floats(Words(weight) >> 16), values);
      odd += products(Floats(Words(weight) << 16), values);
#endif
    }
    [[nodiscard]] ZIPFVEC_INLINE Floats value() const {
      return Floats((even + 0x4000) << 1 >> 16 | ((odd + 0x4000) << 1 & 0xFFFF0000));
    }
    Words even, odd;
  };

  /// Random numbers within `reach` of zero.
  ZIPFVEC_INLINE static Floats dither(std::uint32_t dice, int reach) {
    Words bits = (Words(lane_numbers(EveryLane{})) + dice) * 0x9E3779B1U;
    bits = (bits ^ bits >> 15) * 0x85EBCA6BU;
    return times(twice(reach), Floats(bits ^ bits >> 13));
  }

 private:
  ZIPFVEC_INLINE static Floats clamped(Floats values, float least, float most) {
    values = values < splat(most) ? values : splat(most);
    return values > splat(least) ? values : splat(least);
  }
  /// GCC would convert the two halves apart.
  ZIPFVEC_INLINE static Ints widened(Shorts numbers) {
#ifdef ZIPFVEC_AVX512
    return Ints(_mm512_maskz_cvtepi16_epi32(0xFFFF, __m256i(numbers)));
#elif defined(ZIPFVEC_AVX2)
    return Ints(_mm256_cvtepi16_epi32(__m128i(numbers)));
#else
    return __builtin_convertvector(numbers, Ints);
#endif
  }
  /// The sum has the nearest whole number in its lowest 16 bits.
  ZIPFVEC_INLINE static Ints rounded(Floats values) { return bits_of(values + 0x1.8p23F); }
};
#endif

/// Scales a sum of changes down to a row's numbers. In fixed point it rounds at random, so that
/// changes of less than a unit still add up. Zero stays zero.
template <class N>
class Scaler {
 public:
  ZIPFVEC_INLINE Scaler(float factor, std::uint32_t dice) {
    if constexpr (N::kIsFixed) {
      // Halves round up, so a weight that gives exact halves would make every row drift.
      // That cost 3 points of German analogies with sub-words. An odd weight seldom gives them.
      const int weight = factor > 0 ? static_cast<int>(factor * kMostUnits) | 1 : 0;
      weight_ = N::twice(weight);
      dither_ = N::dither(dice, static_cast<int>(16'383.0F / static_cast<float>(weight | 1)));
    }
  }

  /// Floats are made to scale in the first place.
  ZIPFVEC_INLINE Floats operator()(Floats sum) const {
    if constexpr (N::kIsFixed) return N::times(weight_, N::plus(sum, dither_));
    return sum;
  }

 private:
  Floats weight_{}, dither_{};
};

}  // namespace
}  // namespace zipfvec
