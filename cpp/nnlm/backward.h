#pragma once

#include "nnlm/forward.h"
#include "objectives/noise_objective.h"
#include "objectives/tree_objective.h"

namespace zipfvec::nnlm {

/// An embedding meets few of a batch's examples, so it takes steps this much longer than the dense
/// layers can.
inline constexpr float kEmbeddingBoost = 10;

/// One thread's gradient descent. NCE and the tree are word2vec's objectives, given the features
/// in place of a context word. Threads update the embeddings and the dense layers in place, without
/// locks.
class Backward {
 public:
  Backward(const Network& network, std::size_t capacity);

  /// Takes one step down the batch's summed loss, and returns that loss.
  double learn(const Batch& batch, float rate, Random random, Rows& outputs,
               const PoolThread& thread);

 private:
  double learn_softmax(const Batch& batch, float rate);
  template <class Objective>
  double learn_with(Objective& objective, const Batch& batch, float rate, Random random,
                    Rows& outputs, const PoolThread& thread);
  void propagate(const Batch& batch);

  const Network& network_;
  Forward forward_;
  // A change is the gradient times minus the rate.
  Matrix feature_changes_;
  Matrix hidden_changes_;
  Matrix hidden_change_columns_;
  Matrix input_change_columns_;
  StepQueue queue_;
  NoiseObjective noise_;
  TreeObjective tree_;
  std::vector<WordId> targets_;
  // Each example's features, and then where each one's change goes.
  std::vector<float*> rows_;
};

}  // namespace zipfvec::nnlm
