#include "nnlm/forward.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.h"
#include "base/os/machine.h"

namespace zipfvec::nnlm {

void Forward::multiply(Factor a, MatrixView b, MatrixView c, std::size_t columns, float keep,
                       float scale) const {
  constexpr std::size_t kProductsAtOnce = std::size_t{1} << 31, kWholeTiles = 48;
  const std::size_t block =
      kWholeTiles * (1 + kProductsAtOnce / (1 + kWholeTiles * columns * a.depth));
  const std::size_t down = a.transposed ? 1 : a.matrix.stride,
                    along = a.transposed ? a.matrix.stride : 1;
  for (std::size_t first = 0; first < a.rows; first += block) {
    if (thread != nullptr) thread->throw_if_cancelled();
    network_.plan.kernels.multiply({a.matrix.data + first * down, down, along, b.data, b.stride,
                                    c.row(first), c.stride, std::min(block, a.rows - first),
                                    columns, a.depth, keep, scale});
  }
}

void transpose(MatrixView from, std::size_t rows, MatrixView to) {
  constexpr std::size_t kBlock = padded_width(1);
  for (std::size_t first = 0; first < rows; first += kBlock) {
    const std::size_t last = std::min(rows, first + kBlock);
    for (std::size_t column = 0; column < from.columns; ++column) {
      for (std::size_t row = first; row < last; ++row) to.row(column)[row] = from.row(row)[column];
    }
  }
}

Forward::Forward(const Network& network, std::size_t capacity, bool normalises)
    : network_(network), log_totals_(padded_width(capacity)) {
  const std::size_t width = network.outputs.columns;
  const std::size_t words = normalises && !network.has_tree() ? network.outputs.rows : 0;
  require_memory(static_cast<double>(padded_width(capacity) * sizeof(float)) *
                     static_cast<double>(words + 2 * (width + network.hidden.rows)),
                 concat("a batch of ", capacity));
  inputs = Matrix(capacity, network.hidden.rows);
  features = Matrix(capacity, width);
  probabilities = Matrix(words, capacity);
  feature_columns_ = Matrix(words > 0 ? width : 0, capacity);
}

void Forward::find_features(const Batch& batch) {
  const MatrixView embeddings = network_.embeddings, hidden = network_.hidden;
  for (std::size_t n = 0; n < batch.size; ++n) {
    float* out = inputs.row(n);
    *out++ = 1;
    for (const WordId word : batch.context(n))
      out = std::copy_n(embeddings.row(word), embeddings.columns, out);
  }
  multiply({inputs, batch.size, hidden.rows}, hidden, features, hidden.columns);
  for (std::size_t n = 0; n < batch.size; ++n) {
    network_.plan.kernels.tanh(features.row(n), hidden.stride);
    std::copy_n(inputs.row(n), features.columns - hidden.columns, features.row(n) + hidden.columns);
  }
}

double Forward::tree_log_probability(std::size_t example, WordId word) const {
  const float* const row = features.row(example);
  const float* sign = network_.plan.tree.signs(word);
  double sum = 0;
  for (const WordId node : network_.plan.tree.nodes(word)) {
    const double margin = *sign++ * std::transform_reduce(row, row + features.columns,
                                                          network_.outputs.row(node), 0.0);
    sum += std::min(margin, 0.0) - std::log1p(std::exp(-std::abs(margin)));
  }
  return sum;
}

std::span<const float> Forward::score_targets(const Batch& batch) {
  scores_.resize(batch.size);
  if (network_.has_tree()) {
    for (std::size_t n = 0; n < batch.size; ++n)
      scores_[n] = static_cast<float>(tree_log_probability(n, batch.target(n)));
    return scores_;
  }
  const MatrixView outputs = network_.outputs;
  const Kernels& kernels = network_.plan.kernels;
  transpose(features, batch.size, feature_columns_);
  multiply({outputs, outputs.rows, outputs.columns}, feature_columns_, probabilities, batch.size);
  for (std::size_t n = 0; n < batch.size; ++n)
    scores_[n] = probabilities.row(batch.target(n))[n] + network_.priors[batch.target(n)];
  kernels.softmax({probabilities.data, outputs.rows, batch.size, probabilities.stride,
                   network_.priors.data(), log_totals_.data()});
  for (std::size_t n = 0; n < batch.size; ++n) scores_[n] -= log_totals_[n];
  return scores_;
}

}  // namespace zipfvec::nnlm
