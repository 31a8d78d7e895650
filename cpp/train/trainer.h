#pragma once

#include <optional>
#include <variant>

#include "model/precision.h"
#include "model/working_model.h"
#include "train/schedule.h"

namespace zipfvec {

/// A table's rows for the next pass: those that the trainer holds, new ones, or these floats.
using TableSource = std::variant<std::monostate, TableShape, MatrixView>;

/// The one training driver. It keeps its learners between passes, so a pass costs what its text
/// costs. `method` must outlive it.
class Trainer {
 public:
  /// The arguments after `method` are WorkingModel's.
  explicit Trainer(const Method& method, FrozenRows frozen = {}, bool is_partial = false);
  Trainer(const Trainer&) = delete;
  Trainer& operator=(const Trainer&) = delete;
  ~Trainer() = default;

  /// Readies a pass, with the type of number that suits it.
  void load(std::span<const TableSource> sources, const Corpus& corpus, const Pass& pass);
  /// Takes the type of number and the unit that suit `rows`: its own, or those that ranks agree on.
  /// A whole pass does this by itself. For one in parts, it is the caller's job between them.
  void fit_unit(const Pass& pass, const Model& rows);
  /// Trains on all threads. Every word of the corpus is in exactly one piece of one part.
  Tally train(const Corpus& corpus, const Pass& pass, const Report& report);

  [[nodiscard]] const Plan& plan() const { return method_.plan; }
  [[nodiscard]] WorkingModel& model() { return model_; }

 private:
  [[nodiscard]] Pieces pieces_of(const Corpus& corpus, const Pass& pass) const;
  void choose_rows(const Corpus& corpus, const Pass& pass);
  [[nodiscard]] bool may_use_int16(const Pass& pass) const;
  void set_unit(float unit);
  /// Returns the largest number of any table.
  [[nodiscard]] float require_finite() const;
  /// The pieces that are trained between two looks at the numbers' sizes.
  [[nodiscard]] std::uint64_t stretch(const PassProgress& progress) const;
  void run(PassProgress& progress, int threads, const Report& report);
  void require_learning(PassProgress& progress, const Pass& pass);

  const Method& method_;
  WorkingModel model_;
  std::size_t threads_;
  std::size_t shards_;
  std::optional<double> opening_loss_;  // Of this run.
  std::unique_ptr<Learner> scout_;      // Names rows, and trains none.
  std::unique_ptr<Schedule> schedule_;
};

}  // namespace zipfvec
