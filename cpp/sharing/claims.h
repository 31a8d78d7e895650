#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/limits.h"

namespace zipfvec {

/// Finds the rows of one table that several shards will touch in a round. In a large vocabulary
/// rows share a bit, so a few more count as contested than need to.
class Claims {
 public:
  /// The rows in `reserved` are contested in every round.
  Claims(std::size_t rows, std::size_t threads, std::span<const WordId> reserved);

  /// Claims rows for the shard that this thread is surveying.
  void add(std::size_t thread, std::span<const WordId> ids);
  void end_shard(std::size_t thread);

  /// This thread's part of turning all claims into the next round's answers. All must be in.
  void settle(std::size_t thread);

  [[nodiscard]] bool is_contested(WordId id) const { return (contested_[slot(id)] & bit(id)) != 0; }

 private:
  using Bits = std::vector<std::uint64_t>;
  struct ThreadClaims {
    Bits current, once, twice;
  };

  static constexpr std::size_t kMostSlots = 4096;
  static std::size_t slot(WordId id) { return id / 64 % kMostSlots; }
  static std::uint64_t bit(WordId id) { return std::uint64_t{1} << id % 64; }

  Bits reserved_, contested_;
  std::vector<ThreadClaims> threads_;
};

}  // namespace zipfvec
