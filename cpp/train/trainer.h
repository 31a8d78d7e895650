#pragma once

#include "train/schedule.h"

namespace zipfvec {

/// The one training driver. It keeps its learners between passes, so a pass costs what its text
/// costs. `method` and the model's weights must outlive it.
class Trainer {
 public:
  Trainer(const Method& method, Model model);
  Trainer(const Trainer&) = delete;
  Trainer& operator=(const Trainer&) = delete;
  ~Trainer() = default;

  /// Trains on all threads. Every word of the corpus is in exactly one piece of one part.
  Tally train(const Corpus& corpus, const Pass& pass, const Report& report);

  [[nodiscard]] const Plan& plan() const { return method_.plan; }
  [[nodiscard]] const Model& model() const { return model_; }

 private:
  const Method& method_;
  Model model_;
  std::size_t threads_;
  std::size_t shards_;
  std::uint64_t unchecked_words_ = 0;
  std::unique_ptr<Schedule> schedule_;
};

}  // namespace zipfvec
