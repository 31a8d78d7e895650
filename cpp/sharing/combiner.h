#pragma once

#include <span>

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
/// The curvature is far higher along one axis, the mean of the rows that this table is multiplied
/// by. One scale for all directions would either diverge or under-train, so that axis has its own.
class Combiner {
 public:
  /// Fitted on English text. A twentieth of it diverges at 16 workers; more only slows the busiest
  /// rows.
  static constexpr float kCurvature = 0.4F;

  Combiner(const Plan& plan, const Model& model, std::size_t table, float curvature = kCurvature);

  /// Readies the merges that follow `effort`: the ids that each worker trained on, times the rate.
  /// Reads the model.
  void prepare(double effort);

  void prefetch(std::size_t id) const { __builtin_prefetch(&activity_[id]); }

  /// Adds to `row` the combined change of `copies` from `start`. `workers` had a copy in all.
  void merge(std::size_t id, float* row, const float* start, std::span<const float* const> copies,
             std::size_t workers) const;

 private:
  const Kernels& kernels_;
  std::span<const float> activity_;
  std::span<const WordId> typical_partners_;
  MatrixView partner_;
  Matrix axis_;
  float curvature_;
  float effort_ = 0;
};

}  // namespace zipfvec
