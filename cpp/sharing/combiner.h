#pragma once

#include <optional>
#include <span>

#include "base/prefetch.h"
#include "model/plan.h"
#include "model/tables.h"

namespace zipfvec {

/// Combines the changes that several workers made to their own copies of a table's rows.
///
/// A copy covers the share 1 - exp(-x) of the way to where its row belongs, x being the row's
/// updates times their rate times the loss's curvature. Working in turn, m workers would cover
/// 1 - exp(-m x), so the sum of their changes is scaled to match. Rare rows get the whole sum,
/// where a mean would starve them; busy rows get the mean, where a sum would overshoot.
///
/// The curvature follows from the rows that this table is multiplied by, and is measured on them.
/// It is far higher along one axis, their mean. One scale for all directions would either diverge
/// or under-train, so that axis has its own.
class Combiner {
 public:
  /// Across the axis, the curvature is taken to be `share_of_bound` of the most that it can be.
  Combiner(const Plan& plan, const Model& model, std::size_t table,
           float share_of_bound = damping::kUsualShareOfBound);

  /// Readies the merges that follow `effort`: the ids that each worker trained on, times the rate.
  /// Reads the model. A `foreseen` curvature stands in where the model will have changed by much.
  void prepare(double effort, std::optional<Curvature> foreseen = std::nullopt);

  /// As last prepared: the axis, and the x of a row whose activity is 1.
  [[nodiscard]] const float* axis() const { return axis_.data; }
  [[nodiscard]] Curvature pull() const { return pull_; }

  void prefetch(std::size_t id) const { prefetch_line(&activity_[id]); }

  /// Adds to `row` the combined change of `copies` from `start`. `workers` had a copy in all, each
  /// for `efforts` times the prepared effort.
  void merge(std::size_t id, float* row, const float* start, std::span<const float* const> copies,
             std::size_t workers, float efforts = 1) const;

  /// Adds to `row` a `correction` that was due `efforts` ago. Training would have worn part of it
  /// away since, and adding that part now would make a busy row swing from side to side.
  void add_late(std::size_t id, float* row, const float* correction, const float* zeros,
                float efforts) const;

  /// Moves a worker's `start` as the shared row moved, from `earlier` to `merged`. It also keeps
  /// what the merge left out of the difference between its `copy`'s change and the mean change.
  void keep_difference(std::size_t id, float* start, const float* merged, const float* copy,
                       const float* earlier, std::size_t workers) const;

 private:
  /// The share of the sum that a merge takes, along the axis and across it.
  [[nodiscard]] Curvature shares(std::size_t id, std::size_t workers, float efforts = 1) const;
  void add_changes(float* row, const float* start, std::span<const float* const> copies,
                   Curvature weights) const;
  /// Reads the typical partners as training meets them: a word is composed of its sub-words.
  void gather_partners();
  /// Finds the axis, and the partners' mean square along it and at most in any other direction.
  Curvature measure_partners();

  const Kernels& kernels_;
  void (*merge_)(const Merge&);
  std::span<const float> activity_;
  std::span<const WordId> typical_partners_;
  Table partner_;
  Table ngrams_;
  const Subwords& subwords_;
  Matrix partners_, part_;
  Matrix axis_;
  Curvature gain_;
  std::optional<float> known_curvature_;
  float share_of_bound_;
  Curvature pull_{};
};

}  // namespace zipfvec
