#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/limits.h"

namespace zipfvec {

/// A Huffman tree over the words. Its inner nodes are numbered by falling weight, so the root is
/// 0 and the busiest nodes come first.
class HuffmanTree {
 public:
  HuffmanTree() = default;
  /// Words of equal count lie side by side in the order of their `places`, or else of their ids.
  explicit HuffmanTree(std::span<const std::uint64_t> counts, std::span<const WordId> places = {});

  /// The inner nodes from the root down to `word`.
  [[nodiscard]] std::span<const WordId> nodes(WordId word) const {
    return {nodes_.data() + starts_[word], starts_[word + 1] - starts_[word]};
  }
  /// The word's code: +1 or -1 for the turn taken at each of its nodes. 16 floats are readable
  /// after it.
  [[nodiscard]] const float* signs(WordId word) const { return signs_.data() + starts_[word]; }

 private:
  std::vector<std::size_t> starts_;
  std::vector<WordId> nodes_;
  std::vector<float> signs_;
};

}  // namespace zipfvec
