#pragma once

#include <cstddef>
#include <utility>

// Vectors of ZIPFVEC_LANES floats, on the vector extensions of GCC and Clang. Everything has
// internal linkage, so that code for one instruction set can never serve another.

#define ZIPFVEC_INLINE [[gnu::always_inline]] inline
#define ZIPFVEC_INLINE_LAMBDA __attribute__((always_inline))
#define ZIPFVEC_UNROLL _Pragma("GCC unroll 32")

namespace zipfvec {
namespace {

constexpr int kLanes = ZIPFVEC_LANES;
constexpr int kLineFloats = 16;
#ifdef __aarch64__
constexpr int kRegisters = 32;
#else
constexpr int kRegisters = kLanes == 16 ? 32 : 16;
#endif

// Such a vector may alias floats, and nothing else: other values stay in registers across a store.
using Floats = float __attribute__((vector_size(4 * kLanes)));
using Ints = int __attribute__((vector_size(4 * kLanes)));
using EveryLane = std::make_integer_sequence<int, kLanes>;

constexpr int ceil_divide(int count, int size) { return (count + size - 1) / size; }
constexpr int smaller(int a, int b) { return a < b ? a : b; }

ZIPFVEC_INLINE Floats* vectors(float* row) { return reinterpret_cast<Floats*>(row); }
ZIPFVEC_INLINE const Floats* vectors(const float* row) {
  return reinterpret_cast<const Floats*>(row);
}

/// The same address, with its origin hidden. GCC would otherwise keep `column + i` for every i of
/// an unrolled loop in registers, run out of them, and reload the rest in the inner loop.
template <class T>
ZIPFVEC_INLINE T opaque(T place) {
  asm("" : "+r"(place));
  return place;
}

ZIPFVEC_INLINE Floats splat(float value) { return value - Floats{}; }
ZIPFVEC_INLINE Ints bits_of(Floats values) { return __builtin_bit_cast(Ints, values); }
ZIPFVEC_INLINE Floats from_bits(Ints bits) { return __builtin_bit_cast(Floats, bits); }
ZIPFVEC_INLINE Floats sizes_of(Floats values) { return from_bits(bits_of(values) & 0x7FFFFFFF); }
ZIPFVEC_INLINE Floats larger(Floats a, Floats b) { return a < b ? b : a; }

template <int... Lane>
ZIPFVEC_INLINE Ints lane_numbers(std::integer_sequence<int, Lane...> /*lanes*/) {
  return Ints{Lane...};
}

// Copies, because Clang ignores a lowered alignment on a type alias.
ZIPFVEC_INLINE void store_unaligned(float* at, Floats values) {
  __builtin_memcpy(at, &values, sizeof values);
}
ZIPFVEC_INLINE Floats load_unaligned(const float* at) {
  Floats values;
  __builtin_memcpy(&values, at, sizeof values);
  return values;
}

/// The same value, held in a register. GCC would otherwise load it again for each use.
ZIPFVEC_INLINE Floats loaded(Floats values) {
#if defined(ZIPFVEC_AVX512) || defined(ZIPFVEC_AVX2)
  asm("" : "+v"(values));
#endif
  return values;
}

/// Lanes of `a`, numbered from 0, and of `b`, numbered from kLanes.
template <int... Index>
ZIPFVEC_INLINE Floats shuffle(Floats a, Floats b) {
#ifdef __clang__
  return __builtin_shufflevector(a, b, Index...);
#else
  return __builtin_shuffle(a, b, Ints{Index...});
#endif
}

/// Where `fold` takes a lane from. It pairs neighbouring lanes within each group of four, or else
/// neighbouring groups: the shuffles that every instruction set does in one step.
constexpr int fold_source(int lane, int unit) {
  const int span = unit == 1 ? 4 : kLanes, half = span / 2, place = lane % span;
  return place / half * kLanes + lane - place + place % half / unit * 2 * unit + place % unit;
}

template <int Unit, class Vector, int... Lane>
ZIPFVEC_INLINE Vector fold(Vector a, Vector b, std::integer_sequence<int, Lane...> /*lanes*/) {
  return Vector(shuffle<fold_source(Lane, Unit)...>(Floats(a), Floats(b))) +
         Vector(shuffle<(fold_source(Lane, Unit) + Unit)...>(Floats(a), Floats(b)));
}

/// Lane i of the result is the sum of the lanes of `values[i]`.
template <int Count = kLanes, class Vector>
ZIPFVEC_INLINE Vector transposed_sums(const Vector* values) {
  if constexpr (Count == 1) {
    return *values;
  } else {
    return fold<(Count <= 4 ? 1 : 4)>(transposed_sums<Count / 2>(values),
                                      transposed_sums<Count / 2>(values + Count / 2), EveryLane{});
  }
}

template <int Distance, int... Lane>
ZIPFVEC_INLINE Floats swap_lanes(Floats values, std::integer_sequence<int, Lane...> /*lanes*/) {
  return shuffle<(Lane ^ Distance)...>(values, values);
}

template <int Distance = kLanes / 2, class Combine>
ZIPFVEC_INLINE float combine_lanes(Floats values, const Combine& combine) {
  if constexpr (Distance == 0) {
    return values[0];
  } else {
    return combine_lanes<Distance / 2>(combine(values, swap_lanes<Distance>(values, EveryLane{})),
                                       combine);
  }
}

ZIPFVEC_INLINE float sum_lanes(Floats values) {
  return combine_lanes(values, [](Floats a, Floats b) { return a + b; });
}
ZIPFVEC_INLINE float largest_lane(Floats values) {
  return combine_lanes(values, [](Floats a, Floats b) { return larger(a, b); });
}
ZIPFVEC_INLINE float multiply_lanes(Floats values) {
  return combine_lanes(values, [](Floats a, Floats b) { return a * b; });
}

/// table[index] in each lane, for indices below 8: one register permutation. `table` is aligned,
/// and readable for 16 floats.
ZIPFVEC_INLINE Floats look_up(const float* table, Ints index) {
#ifdef __clang__
  Floats found;
  ZIPFVEC_UNROLL
  for (int lane = 0; lane < kLanes; ++lane)
    found[lane] = kLanes < 8 ? table[index[lane]] : (*vectors(table))[index[lane]];
  return found;
#else
  if constexpr (kLanes < 8) return __builtin_shuffle(vectors(table)[0], vectors(table)[1], index);
  return __builtin_shuffle(*vectors(table), index);
#endif
}

template <int N>
struct Constant {
  static constexpr int kValue = N;
};

/// Calls `task(Constant<size>)` for a size from 1 to Most.
template <int Most, class Task>
ZIPFVEC_INLINE void with_constant(int size, const Task& task) {
  [&]<int... Size>(std::integer_sequence<int, Size...>) {
    static_cast<void>(((size == Size + 1 && (task(Constant<Size + 1>{}), true)) || ...));
  }
  (std::make_integer_sequence<int, Most>{});
}

template <class Task, int... Index>
ZIPFVEC_INLINE void for_each_index(const Task& task, std::integer_sequence<int, Index...> /*all*/) {
  (task(Index), ...);
}

/// Calls `task(i)` for each i below Count. ZIPFVEC_UNROLL will not do where Count may be 1: GCC
/// then unrolls the loop around it, until the step's code overflows the instruction caches.
template <int Count, class Task>
ZIPFVEC_INLINE void repeat(const Task& task) {
  for_each_index(task, std::make_integer_sequence<int, Count>{});
}

/// Calls `task(Constant<size>, first)` for groups of Size items, and then for each one left.
template <int Size, class Task>
ZIPFVEC_INLINE void in_groups(int count, const Task& task) {
  int first = 0;
  for (; first + Size <= count; first += Size) task(Constant<Size>{}, first);
  for (; Size > 1 && first < count; ++first) task(Constant<1>{}, first);
}

/// Splits `count` items into nearly equal blocks of at most Most, and calls
/// `task(Constant<size>, first)` for each. Even blocks leave no narrow, latency-bound tail.
template <int Most, class Task>
ZIPFVEC_INLINE void for_blocks(int count, const Task& task) {
  for (int first = 0, left = ceil_divide(count, Most); left > 0; --left) {
    const int size = left == 1   ? count - first
                     : left == 2 ? (count - first) / 2
                                 : (count - first) / left;
    with_constant<Most>(size, [&](auto constant) { task(constant, first); });
    first += size;
  }
}

}  // namespace
}  // namespace zipfvec
