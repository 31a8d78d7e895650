#include "objectives/huffman.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "base/matrix.h"

namespace zipfvec {

HuffmanTree::HuffmanTree(std::span<const std::uint64_t> counts, std::span<const WordId> places)
    : starts_{0} {
  const std::size_t words = counts.size();
  if (words == 0) return;
  std::vector<std::size_t> leaves(words);
  std::iota(leaves.begin(), leaves.end(), 0);
  if (!places.empty()) {
    if (places.size() != words) throw Error("the tree's order does not match the vocabulary");
    std::ranges::stable_sort(leaves, {}, [&](std::size_t word) { return places[word]; });
  }
  std::ranges::stable_sort(leaves, std::greater{}, [&](std::size_t word) { return counts[word]; });

  // Inner nodes are made in order of rising weight, so two queues stand in for a heap.
  const std::size_t root = 2 * words - 2;
  std::vector<std::uint64_t> weights(counts.begin(), counts.end());
  std::vector<std::size_t> parents(root + 1);
  std::vector<float> turns(root + 1);
  for (std::size_t next_inner = words; weights.size() <= root;) {
    std::uint64_t weight = 0;
    for (const float turn : {1.0F, -1.0F}) {
      const bool leaf = !leaves.empty() && (next_inner == weights.size() ||
                                            weights[leaves.back()] <= weights[next_inner]);
      const std::size_t child = leaf ? leaves.back() : next_inner++;
      if (leaf) leaves.pop_back();
      parents[child] = weights.size();
      turns[child] = turn;
      weight += weights[child];
    }
    weights.push_back(weight);
  }

  for (std::size_t word = 0; word < words; ++word) {
    for (std::size_t node = word; node != root; node = parents[node]) {
      nodes_.push_back(static_cast<WordId>(root - parents[node]));
      signs_.push_back(turns[node]);
    }
    std::ranges::reverse(std::span(nodes_).subspan(starts_.back()));
    std::ranges::reverse(std::span(signs_).subspan(starts_.back()));
    starts_.push_back(nodes_.size());
  }
  signs_.resize(signs_.size() + padded_width(1));
}

}  // namespace zipfvec
