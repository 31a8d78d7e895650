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
  /// Widens the range of 16-bit rows to what they need, or to `needed`.
  /// A whole pass does this by itself. For one in parts, it is the caller's job between them.
  void make_room(const Pass& pass, std::optional<float> needed = std::nullopt);
  /// Trains on all threads. Every word of the corpus is in exactly one piece of one part.
  Tally train(const Corpus& corpus, const Pass& pass, const Report& report);

  [[nodiscard]] const Plan& plan() const { return method_.plan; }
  [[nodiscard]] WorkingModel& model() { return model_; }

 private:
  /// Of all tables: their largest number, and the range that they need.
  struct Sizes {
    float largest, room;
  };

  [[nodiscard]] Pieces pieces_of(const Corpus& corpus, const Pass& pass) const;
  void choose_rows(const Corpus& corpus, const Pass& pass);
  void set_unit(float unit);
  [[nodiscard]] float largest(std::size_t table) const;
  /// It also notes a number that has met the end of its range.
  Sizes look();
  /// The pieces that are trained between two looks at the numbers' sizes.
  [[nodiscard]] std::uint64_t stretch(const PassProgress& progress) const;
  void run(PassProgress& progress, int threads, const Report& report);
  void require_learning(PassProgress& progress, const Pass& pass);

  const Method& method_;
  WorkingModel model_;
  std::size_t threads_;
  std::size_t shards_;
  Tally noted_;                         // By the looks since the last tally.
  std::optional<double> opening_loss_;  // Of this run.
  std::unique_ptr<Learner> scout_;      // Names rows, and trains none.
  std::unique_ptr<Schedule> schedule_;
};

}  // namespace zipfvec
