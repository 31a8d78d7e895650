#pragma once

#include "train/method.h"

namespace zipfvec {

/// CBOW and skip-gram.
class Word2Vec final : public Method {
 public:
  using Method::Method;

  [[nodiscard]] Cut cut(const Corpus& corpus, std::size_t workers) const override;
  [[nodiscard]] bool can_use_int16() const override { return true; }
  [[nodiscard]] LossBounds loss_bounds() const override;
  [[nodiscard]] std::unique_ptr<Learner> learner(const Model& model) const override;
};

}  // namespace zipfvec
