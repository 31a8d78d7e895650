#pragma once

#include <array>

#include "base/matrix.h"
#include "graph/walker.h"

namespace zipfvec {

/// Trains some nodes' rows on skip-gram's loss, while all others stay as they are. Each of those
/// nodes is the centre of short walks, so the cost follows their number.
struct Settling {
  /// The moving nodes' rows are updated in `moved`: their inputs, and their outputs.
  void run(const std::array<MatrixView, 2>& moved, const ThreadPool& pool) const;

  /// Along the edges, and against them.
  const Walker &forward, &backward;
  /// The inputs and the outputs. Those of the moving nodes are not read.
  std::array<MatrixView, 2> tables;
  std::span<const WordId> nodes;
  /// For each moving node, the share of its edges that is new. Its visits and rate follow that.
  std::span<const float> changes;
  /// For every node: its shares of the walks' words, and of the noise.
  std::span<const double> shares, noise;
  std::size_t window, negative, visits;
  float rate;
  std::uint64_t seed;
};

}  // namespace zipfvec
