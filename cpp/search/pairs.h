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

/// Which pairs count, and which are kept.
struct PairRule {
  std::size_t farthest;           ///< Places between the two.
  float fading;                   ///< A pair weighs its distance to the power of minus this.
  float backwards;                ///< And this share, if the partner came first.
  float least;                    ///< A lighter pair is not kept.
  std::span<const float> scales;  ///< If any: the partners that are heaviest by these are kept.
  std::span<const bool> is_old;   ///< If any, for each id: two old ones are counted already.
};

/// Adds the pairs of some sessions, at a cost that follows their size. `ids` has a negative number
/// after each session.
void add_pairs(std::span<const std::int32_t> ids, const PairTable& table, const PairRule& rule,
               const ThreadPool& pool);

/// Marks each item that its session has had before.
void mark_repeats(std::span<const std::int32_t> ids, std::span<bool> marks);

}  // namespace zipfvec
