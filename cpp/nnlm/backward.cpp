#include "nnlm/backward.h"

#include <numeric>

namespace zipfvec::nnlm {

Backward::Backward(const Network& network, std::size_t capacity)
    : network_(network),
      forward_(network, capacity, network.plan.settings.nce == 0),
      feature_changes_(capacity, network.outputs.columns),
      hidden_changes_(capacity, network.hidden.columns),
      hidden_change_columns_(network.hidden.columns, capacity),
      input_change_columns_(network.hidden.rows, capacity),
      queue_(network.plan.kernels.float32, network.outputs.columns),
      noise_(network.plan.noise, queue_),
      tree_(network.plan.tree, queue_) {
  // A step's gradients are all taken at once, so too many on one row would overshoot.
  constexpr double kUpdatesPerRow = 8;
  noise_.share_among(std::max(1.0, kUpdatesPerRow / std::max(network.plan.noise.busiest, 1e-9)));
  for (const MatrixView matrix : {forward_.features, feature_changes_}) {
    for (std::size_t n = 0; n < capacity; ++n) rows_.push_back(matrix.row(n));
  }
}

double Backward::learn(const Batch& batch, float rate, Random random, Rows& outputs,
                       const PoolThread& thread) {
  forward_.thread = &thread;
  forward_.find_features(batch);
  const double loss = network_.has_tree() ? learn_with(tree_, batch, rate, random, outputs, thread)
                      : network_.plan.settings.nce > 0
                          ? learn_with(noise_, batch, rate, random, outputs, thread)
                          : learn_softmax(batch, rate);
  propagate(batch);
  return loss;
}

double Backward::learn_softmax(const Batch& batch, float rate) {
  const std::span<const float> scores = forward_.score_targets(batch);
  const MatrixView errors = forward_.probabilities, outputs = network_.outputs;
  for (std::size_t n = 0; n < batch.size; ++n) errors.row(batch.target(n))[n] -= 1;
  forward_.multiply({errors, batch.size, outputs.rows, true}, outputs, feature_changes_,
                    outputs.columns, 0, -rate);
  forward_.multiply({errors, outputs.rows, batch.size}, forward_.features, outputs, outputs.columns,
                    1, -rate);
  return -std::accumulate(scores.begin(), scores.end(), 0.0);
}

template <class Objective>
double Backward::learn_with(Objective& objective, const Batch& batch, float rate, Random random,
                            Rows& outputs, const PoolThread& thread) {
  targets_.resize(batch.size);
  for (std::size_t n = 0; n < batch.size; ++n) targets_[n] = batch.target(n);
  std::fill_n(feature_changes_.data, batch.size * feature_changes_.stride, 0);
  Step step = objective.begin(targets_, outputs, random, batch.size - 1);
  step.update_shift = static_cast<std::ptrdiff_t>(feature_changes_.rows);
  queue_.begin(step, thread);
  for (std::size_t n = 0; n < batch.size; ++n) {
    objective.open(n, rate);
    objective.add(&rows_[n], 1, 1);
    objective.close();
  }
  objective.flush();
  return queue_.finish();
}

void Backward::propagate(const Batch& batch) {
  const MatrixView hidden = network_.hidden, embeddings = network_.embeddings;
  for (std::size_t n = 0; n < batch.size; ++n) {
    const float* const changes = feature_changes_.row(n);
    std::transform(changes, changes + hidden.columns, forward_.features.row(n),
                   hidden_changes_.row(n),
                   [](float change, float value) { return change * (1 - value * value); });
  }
  transpose(hidden_changes_, batch.size, hidden_change_columns_);
  forward_.multiply({hidden, hidden.rows, hidden.columns}, hidden_change_columns_,
                    input_change_columns_, batch.size);
  forward_.multiply({forward_.inputs, hidden.rows, batch.size, true}, hidden_changes_, hidden,
                    hidden.columns, 1);

  const MatrixView input_changes = forward_.inputs;  // The inputs are no longer needed.
  transpose({input_change_columns_.data, hidden.rows, batch.size, input_change_columns_.stride},
            hidden.rows, input_changes);
  for (std::size_t n = 0; n < batch.size; ++n) {
    float* change = input_changes.row(n);
    if (network_.is_direct()) {
      std::transform(change, change + hidden.rows, feature_changes_.row(n) + hidden.columns, change,
                     std::plus{});
    }
    ++change;
    for (const WordId word : batch.context(n)) {
      for (float& weight : std::span(embeddings.row(word), embeddings.columns))
        weight += kEmbeddingBoost * *change++;
    }
  }
}

}  // namespace zipfvec::nnlm
