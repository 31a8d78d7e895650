#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/limits.h"
#include "base/prefetch.h"

namespace zipfvec {

/// A binary tree over n words: the two children of node n, then those of node n + 1, and so on up
/// to the root. Nodes below n are the words.
using Merges = std::vector<WordId>;

/// Words of equal count lie side by side in the order of their `places`, or else of their ids.
/// Rare words that first appear together are often related, so in the order of first appearance
/// the tree's lowest nodes mean something.
Merges huffman_merges(std::span<const std::uint64_t> counts, std::span<const WordId> places = {});

/// The tree that fastText builds from falling counts. As here, a node's first child has the
/// sigmoid.
Merges fasttext_merges(std::span<const std::uint64_t> counts);

/// A tree after words were dropped, added or reordered. It keeps all the nodes that it can, so what
/// they learned still holds. A new word shares the leaf of an older one.
struct RearrangedTree {
  /// `earlier_words` has each word's earlier id, or -1.
  RearrangedTree(std::span<const WordId> earlier, std::span<const std::int64_t> earlier_words);

  Merges merges;
  /// For each row of the nodes' table: its earlier row, or -1.
  std::vector<std::int64_t> earlier_nodes;
};

/// A Huffman tree over the words. Its inner nodes are numbered by falling weight, so the root is
/// 0 and the busiest nodes come first.
class HuffmanTree {
 public:
  HuffmanTree() = default;
  explicit HuffmanTree(std::span<const WordId> merges);

  /// The inner nodes from the root down to `word`.
  [[nodiscard]] std::span<const WordId> nodes(WordId word) const {
    return {nodes_.data() + starts_[word], starts_[word + 1] - starts_[word]};
  }
  /// The word's code: +1 or -1 for the turn taken at each of its nodes. 16 floats are readable
  /// after it.
  [[nodiscard]] const float* signs(WordId word) const { return signs_.data() + starts_[word]; }
  /// Fetches the path of a word that comes `soon`, and where to find that of a `later` one.
  void prefetch(WordId soon, WordId later) const {
    prefetch_line(&starts_[later]);
    for (const std::size_t at : {starts_[soon], starts_[soon] + 10, starts_[soon + 1]}) {
      prefetch_line(nodes_.data() + at);
      prefetch_line(signs_.data() + at);
    }
  }

 private:
  std::vector<std::size_t> starts_;
  std::vector<WordId> nodes_;
  std::vector<float> signs_;
};

}  // namespace zipfvec
