#pragma once

#include <optional>

#include "model/working_model.h"
#include "train/schedule.h"

namespace zipfvec {

/// The one training driver. It keeps its learners between passes, so a pass costs what its text
/// costs. `method` must outlive it.
class Trainer {
 public:
  /// The arguments after `method` are WorkingModel's.
  explicit Trainer(const Method& method, FrozenRows frozen = {}, bool is_partial = false);
  Trainer(const Trainer&) = delete;
  Trainer& operator=(const Trainer&) = delete;
  ~Trainer() = default;

  /// In a partial model, chooses the rows that this pass will use. They are still to be loaded.
  void choose_rows(const Corpus& corpus, const Pass& pass);
  /// Trains on all threads. Every word of the corpus is in exactly one piece of one part.
  Tally train(const Corpus& corpus, const Pass& pass, const Report& report);

  [[nodiscard]] const Plan& plan() const { return method_.plan; }
  [[nodiscard]] WorkingModel& model() { return model_; }

 private:
  [[nodiscard]] Pieces pieces_of(const Corpus& corpus, const Pass& pass) const;
  void require_sound(PassProgress& progress, const Pass& pass);

  const Method& method_;
  WorkingModel model_;
  std::size_t threads_;
  std::size_t shards_;
  std::optional<double> opening_loss_;  // Of this run.
  std::unique_ptr<Learner> scout_;      // Names rows, and trains none.
  std::unique_ptr<Schedule> schedule_;
};

}  // namespace zipfvec
