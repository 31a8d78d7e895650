#pragma once

#include <span>
#include <vector>

#include "base/limits.h"
#include "base/parallel.h"

namespace zipfvec {

/// Each node's edges, in the order of their targets. An undirected edge stands at both its ends.
struct Graph {
  static constexpr std::uint64_t kNoEdge = ~std::uint64_t{0};

  [[nodiscard]] std::size_t nodes() const { return starts.size() - 1; }
  [[nodiscard]] std::size_t degree(WordId node) const { return starts[node + 1] - starts[node]; }
  [[nodiscard]] float weight(std::uint64_t edge) const {
    return weights.empty() ? 1 : weights[edge];
  }

  /// The edge's place, or kNoEdge.
  [[nodiscard]] std::uint64_t find(WordId from, WordId to) const {
    std::uint64_t first = starts[from], size = degree(from);
    if (size == 0) return kNoEdge;
    for (; size > 1; size -= size / 2) first += targets[first + size / 2] <= to ? size / 2 : 0;
    return targets[first] == to ? first : kNoEdge;
  }

  /// Whether it is as described here, with weights above 0.
  [[nodiscard]] bool is_sound() const;

  std::span<const std::uint64_t> starts;  ///< With one more entry, for the end.
  std::span<const WordId> targets;
  std::span<const float> weights;  ///< Empty if all are 1.
};

/// A graph's own arrays.
struct Adjacency {
  std::vector<std::uint64_t> starts{0};
  std::vector<WordId> targets;
  std::vector<float> weights;
};

struct EdgeList {
  std::span<const WordId> sources, targets;
  std::span<const float> weights;  ///< May be empty.
};

/// An edge that is listed again counts once, with its largest weight. One of weight 0 stays, for
/// `merged` to act on.
Adjacency adjacency_of(std::size_t nodes, EdgeList edges, bool is_directed, const ThreadPool& pool);

/// `changes` may have more nodes. Their weights replace the graph's, and 0 removes an edge. Without
/// weights they only add the edges that are new.
Adjacency merged(Graph graph, Graph changes);

/// With each edge turned round.
Adjacency reversed(Graph graph);

}  // namespace zipfvec
