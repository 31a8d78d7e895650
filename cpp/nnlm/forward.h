#pragma once

#include "base/parallel.h"
#include "nnlm/network.h"

namespace zipfvec::nnlm {

/// The left factor of a product: a matrix's first rows and columns, or their transpose.
struct Factor {
  MatrixView matrix;
  std::size_t rows;
  std::size_t depth;
  bool transposed = false;
};

/// Writes the first `rows` rows of `from` as columns of `to`.
void transpose(MatrixView from, std::size_t rows, MatrixView to);

/// One thread's forward pass, and the values that it leaves for the backward pass.
class Forward {
 public:
  /// `normalises` makes room for a score for every word and example.
  Forward(const Network& network, std::size_t capacity, bool normalises);

  /// c = keep * c + scale * a b, over the first `columns` columns.
  void multiply(Factor a, MatrixView b, MatrixView c, std::size_t columns, float keep = 0,
                float scale = 1) const;

  void find_features(const Batch& batch);
  /// After `find_features`: the targets' exactly normalised log probabilities. Without a tree it
  /// also fills `probabilities`.
  std::span<const float> score_targets(const Batch& batch);
  /// After `find_features`, for a network with a tree.
  [[nodiscard]] double tree_log_probability(std::size_t example, WordId word) const;

  const PoolThread* thread = nullptr;  ///< If set, a long product ends when that is cancelled.
  Matrix inputs;                       ///< A row an example: [1 x].
  Matrix features;                     ///< A row an example.
  Matrix probabilities;                ///< A row a word, and a column an example.

 private:
  const Network& network_;
  Matrix feature_columns_;
  std::vector<float> log_totals_;
  std::vector<float> scores_;
};

}  // namespace zipfvec::nnlm
