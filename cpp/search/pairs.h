#pragma once

#include <cstdint>
#include <span>

#include "base/parallel.h"

namespace zipfvec {

/// For each item, the `width` others that came nearest to it in sessions, and how often.
struct PairTable {
  std::size_t width;
  std::span<std::int32_t> partners;  ///< Each row ends with -1s where it has room.
  std::span<float> weights;
};

/// Adds the pairs of some sessions, at a cost that follows their size. `ids` has a negative number
/// after each session. A pair weighs less with distance, and half as much backwards.
void add_pairs(std::span<const std::int32_t> ids, const PairTable& table, const ThreadPool& pool);

}  // namespace zipfvec
