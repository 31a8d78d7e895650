#pragma once

#include "base/matrix.h"
#include "graph/graph.h"

namespace zipfvec {

/// A graph, and in a directed one its reverse: a node's neighbours are those in any of them.
using Ways = std::span<const Graph>;

/// For each of the nodes, the weighted mean of its neighbours' rows, each taken from `centre` and
/// scaled to length 1. Zeros for a lone node.
void neighbours_means(Ways ways, std::span<const WordId> nodes, MatrixView rows,
                      std::span<const float> centre, MatrixView means, const ThreadPool& pool);

/// The Adamic-Adar index: over two nodes' common neighbours, the sum of 1 / log(degree). In a
/// directed graph those are the nodes on a way of two steps from the first to the second.
class AdamicAdar {
 public:
  explicit AdamicAdar(Ways ways) : ways_(ways) {}

  [[nodiscard]] float of_pair(WordId from, WordId to) const;
  /// Adds that of each node to its score.
  void add_to_all(WordId from, std::span<float> scores) const;

 private:
  [[nodiscard]] float worth(WordId node) const;

  Ways ways_;
};

/// Counts the paths of three steps between two nodes, each over the roots of its inner nodes'
/// degrees. In a directed graph the middle step goes against its edge: who links to what the first
/// node links to, links to the second. A hub's paths are estimated from some of its neighbours.
class ThreeSteps {
 public:
  explicit ThreeSteps(Ways ways) : ways_(ways) {}

  [[nodiscard]] float of_pair(WordId from, WordId to) const;
  /// Adds that of each node that `from` has no edge to.
  void add_to_all(WordId from, std::span<float> scores) const;

 private:
  Ways ways_;
};

}  // namespace zipfvec
