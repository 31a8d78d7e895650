#pragma once

#include "nnlm/network.h"
#include "train/method.h"

namespace zipfvec::nnlm {

struct Descent {
  std::size_t batch_size;
  /// Each example's loss has this times half the squared weights added. Biases are exempt.
  double weight_decay;
};

/// The NNLM's training. An epoch predicts every word and sentence end once.
class LanguageModel final : public Method {
 public:
  /// `settings` choose the output: `hs`, `nce`, or neither for the full softmax. `counts` end with
  /// those of the unknown word and the boundary.
  LanguageModel(const Settings& settings, Layout layout, Descent descent,
                std::span<const std::uint64_t> counts, std::span<const double> noise_weights,
                std::span<const WordId> merges = {});

  [[nodiscard]] Network network(const Model& model) const;
  [[nodiscard]] Cut cut(const Corpus& corpus, std::size_t workers) const override;
  [[nodiscard]] LossBounds loss_bounds() const override;
  [[nodiscard]] std::unique_ptr<Learner> learner(const Model& model) const override;

 private:
  Descent descent_;
  std::vector<float> priors_;
};

}  // namespace zipfvec::nnlm
