#pragma once

#include "kernels/kernels.h"
#include "kernels/simd.h"

namespace zipfvec {
namespace {

template <int... Lane>
ZIPFVEC_INLINE Ints load_bytes(const std::int8_t* bytes,
                               std::integer_sequence<int, Lane...> /*lanes*/) {
  return Ints{bytes[Lane]...};
}

// In two steps, which GCC keeps in vectors.
ZIPFVEC_INLINE void store_bytes(std::int8_t* bytes, Ints values) {
  using Shorts = std::int16_t __attribute__((vector_size(2 * kLanes)));
  using Bytes = std::int8_t __attribute__((vector_size(kLanes)));
  const Bytes low = __builtin_convertvector(__builtin_convertvector(values, Shorts), Bytes);
  __builtin_memcpy(bytes, &low, kLanes);
}

inline float narrow(const Narrowing& job) {
  const float* const row = job.row;
  const float* const base = job.base;
  Floats largest = {}, excess = {};
  const float allowed = job.tolerance * job.tolerance;
  for (std::size_t i = 0; i < job.stride / kLanes; ++i) {
    const Floats from = vectors(base)[i], change = vectors(row)[i] - from;
    const Floats square = change * change;
    largest = square < largest ? largest : square;
    excess += square - allowed * from * from;
  }
  const float total = sum_lanes(excess);
  if (total <= 0) return 0;
  const float most = largest_lane(largest);
  // Cut to 16 bits of mantissa. A NaN or an infinity is passed on.
  const float unit = __builtin_bit_cast(
      float, __builtin_bit_cast(unsigned, __builtin_sqrtf(most) / 127 + 0 * total) & ~0xFFU);
  const float inverse = 1 / unit;
  std::int8_t* const bytes = job.bytes;
  for (std::size_t i = 0, width = job.stride / kLanes; i < width; ++i) {
    // This sum has the rounded number in its lowest bits.
    const Floats shifted = (vectors(row)[i] - vectors(base)[i]) * inverse + 0x1.8p23F;
    store_bytes(bytes + i * kLanes, bits_of(shifted));
  }
  return unit;
}

inline void widen(const std::int8_t* bytes, float unit, std::size_t stride, float* row) {
  for (std::size_t i = 0; i < stride / kLanes; ++i)
    vectors(row)[i] +=
        unit * __builtin_convertvector(load_bytes(bytes + i * kLanes, EveryLane{}), Floats);
}

}  // namespace
}  // namespace zipfvec
