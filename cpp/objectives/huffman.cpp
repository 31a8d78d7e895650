#include "objectives/huffman.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "base/matrix.h"

namespace zipfvec {

namespace {

/// Takes the `leaves` from the back, and a leaf before an inner node if `is_lighter` says so.
template <class Compare>
Merges merged(std::span<const std::uint64_t> counts, std::vector<std::size_t> leaves,
              Compare is_lighter) {
  // Inner nodes are made in order of rising weight, so two queues stand in for a heap.
  std::vector<std::uint64_t> weights(counts.begin(), counts.end());
  Merges merges;
  for (std::size_t next_inner = counts.size(); weights.size() + 1 < 2 * counts.size();) {
    std::uint64_t weight = 0;
    for (int side = 0; side < 2; ++side) {
      const bool leaf =
          !leaves.empty() &&
          (next_inner == weights.size() || is_lighter(weights[leaves.back()], weights[next_inner]));
      const std::size_t child = leaf ? leaves.back() : next_inner++;
      if (leaf) leaves.pop_back();
      merges.push_back(static_cast<WordId>(child));
      weight += weights[child];
    }
    weights.push_back(weight);
  }
  return merges;
}

}  // namespace

Merges huffman_merges(std::span<const std::uint64_t> counts, std::span<const WordId> places) {
  std::vector<std::size_t> leaves(counts.size());
  std::iota(leaves.begin(), leaves.end(), 0);
  if (!places.empty()) {
    if (places.size() != counts.size())
      throw Error("the tree's order does not match the vocabulary");
    std::ranges::stable_sort(leaves, {}, [&](std::size_t word) { return places[word]; });
  }
  std::ranges::stable_sort(leaves, std::greater{}, [&](std::size_t word) { return counts[word]; });
  return merged(counts, std::move(leaves), std::less_equal{});
}

Merges fasttext_merges(std::span<const std::uint64_t> counts) {
  std::vector<std::size_t> leaves(counts.size());
  std::iota(leaves.begin(), leaves.end(), 0);
  Merges merges = merged(counts, std::move(leaves), std::less{});
  for (std::size_t at = 0; at < merges.size(); at += 2) std::swap(merges[at], merges[at + 1]);
  return merges;
}

RearrangedTree::RearrangedTree(std::span<const WordId> earlier,
                               std::span<const std::int64_t> earlier_words) {
  constexpr WordId kGone = ~WordId{0};
  const std::size_t words = earlier_words.size(), old_words = earlier.size() / 2 + 1;
  const auto earlier_id = [&](WordId word) {
    return static_cast<std::size_t>(earlier_words[word]);
  };
  const auto join = [&](WordId first, WordId second, std::int64_t earlier_row) {
    merges.insert(merges.end(), {first, second});
    earlier_nodes.push_back(earlier_row);
    return static_cast<WordId>(words + earlier_nodes.size() - 1);
  };
  std::vector<WordId> order(words);
  std::iota(order.begin(), order.end(), 0);
  const auto kept = static_cast<std::size_t>(
      std::stable_partition(order.begin(), order.end(),
                            [&](WordId word) { return earlier_id(word) < old_words; }) -
      order.begin());
  // As in a heap, so that no run of new words makes a long path.
  std::vector<WordId> subtrees = order;
  for (std::size_t place = words; place-- > std::max<std::size_t>(kept, 1);)
    subtrees[place / 2] = join(subtrees[place / 2], subtrees[place], -1);

  std::vector<WordId> now(2 * old_words - 1, kGone);
  for (std::size_t place = 0; place < kept; ++place)
    now[earlier_id(order[place])] = subtrees[place];
  for (std::size_t node = 0; node + 1 < old_words; ++node) {
    const WordId first = now.at(earlier[2 * node]), second = now.at(earlier[2 * node + 1]);
    now[old_words + node] =
        first == kGone || second == kGone
            ? std::min(first, second)
            : join(first, second, static_cast<std::int64_t>(old_words - 2 - node));
  }
  std::ranges::reverse(earlier_nodes);
  earlier_nodes.resize(words, -1);
}

HuffmanTree::HuffmanTree(std::span<const WordId> merges) : starts_{0} {
  constexpr std::size_t kMostLevels = 256;  // Counts of 64 bits give half as many at most.
  const std::size_t root = merges.size(), words = root / 2 + 1;
  std::vector<std::size_t> slots(root, root);
  for (std::size_t slot = 0; slot < root; ++slot) {
    const std::size_t child = merges[slot];
    if (root % 2 != 0 || child >= words + slot / 2 || slots[child] != root)
      throw Error("the tree is damaged");
    slots[child] = slot;
  }
  for (std::size_t word = 0; word < words; ++word) {
    for (std::size_t node = word; node != root;) {
      signs_.push_back(slots[node] % 2 == 0 ? 1.0F : -1.0F);
      node = words + slots[node] / 2;
      nodes_.push_back(static_cast<WordId>(root - node));
    }
    if (nodes_.size() - starts_.back() > kMostLevels) throw Error("the tree is damaged");
    std::ranges::reverse(std::span(nodes_).subspan(starts_.back()));
    std::ranges::reverse(std::span(signs_).subspan(starts_.back()));
    starts_.push_back(nodes_.size());
  }
  signs_.resize(signs_.size() + padded_width(1));
}

}  // namespace zipfvec
