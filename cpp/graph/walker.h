#pragma once

#include "base/os/pages.h"
#include "base/random.h"
#include "graph/graph.h"
#include "noise/unigram_table.h"

namespace zipfvec {

/// node2vec's random walks. A step's chance is its edge's weight: over p if it goes back, as it is
/// if the node before has an edge to its target too, and otherwise over q.
///
/// An edge is drawn by weight and then accepted by its case, so no edge needs a table. The graph
/// must outlive this. Any number of threads may walk.
class Walker {
 public:
  struct Walk {
    WordId start;
    Random random;
  };

  /// About how many `steps` will be taken decides what is worth preparing.
  Walker(Graph given, double p, double q, std::uint64_t steps);

  /// Fills `length` places of `nodes` for each walk, and gives each one's size. It is less after a
  /// dead end. A walk depends only on its start and its random numbers.
  void walk(std::span<const Walk> walks, std::size_t length, WordId* nodes,
            std::uint32_t* sizes) const;

  const Graph graph;

 private:
  struct Lane;

  void fill_aliases();
  void fill_filter();
  [[nodiscard]] std::pair<std::uint64_t*, std::uint64_t> filter_bits(WordId from, WordId to) const;
  [[nodiscard]] double bias(WordId before, WordId next) const;
  [[nodiscard]] WordId exact_draw(Lane& lane) const;

  void propose(std::span<Lane> lanes) const;
  void judge(std::span<Lane> lanes) const;
  void ask_whether_near(std::span<Lane* const> lanes) const;
  [[nodiscard]] bool goes_back(const Lane& lane) const;

  /// Of a node's edges' weights.
  struct Totals {
    double sum, largest_share;
  };

  double back_, away_;
  /// The bias that an ordinary draw can reach. The way back may have more.
  double ceiling_;
  /// For a few steps, tables would cost more than to weigh all edges at each.
  bool weighs_all_;
  /// In a graph with weights, each node's table for drawing by them. An alias is a node.
  std::vector<AliasBucket> aliases_;
  std::vector<Totals> totals_;
  /// A Bloom filter of the edges. It rules out most pairs without a search.
  Pages filter_;
  std::size_t filter_words_ = 0;
};

}  // namespace zipfvec
