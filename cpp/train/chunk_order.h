#pragma once

#include <algorithm>
#include <numeric>

#include "base/random.h"
#include "corpus/corpus.h"

namespace zipfvec {

/// The order in which an epoch visits the chunks of a corpus. It strides across the corpus, so
/// that a sorted corpus does not end on one topic.
class ChunkOrder {
 public:
  ChunkOrder(const Corpus& corpus, std::size_t length, Random random)
      : corpus_(corpus),
        length_(length),
        count_(corpus.chunk_count(length)),
        first_(random.below(count_)),
        stride_(static_cast<std::uint64_t>(static_cast<double>(count_) * 0.3819660112501)) {
    while (std::gcd(stride_, count_) != 1) ++stride_;
  }

  [[nodiscard]] std::size_t length() const { return length_; }
  [[nodiscard]] std::uint64_t count() const { return count_; }

  [[nodiscard]] std::uint64_t index(std::uint64_t turn) const {
    return static_cast<std::uint64_t>((first_ + static_cast<Uint128>(turn) * stride_) % count_);
  }
  std::span<const WordId> read(std::uint64_t turn, std::vector<WordId>& buffer) const {
    return corpus_.read_chunk(index(turn), length_, buffer);
  }

 private:
  const Corpus& corpus_;
  std::size_t length_;
  std::uint64_t count_;
  std::uint64_t first_;
  std::uint64_t stride_;
};

}  // namespace zipfvec
