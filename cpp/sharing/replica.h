#pragma once

#include <span>
#include <vector>

#include "sharing/combiner.h"

namespace zipfvec {

/// A whole model that trains apart from its peers on other machines. It remembers each row as the
/// peers last agreed on it, so that they can exchange changes. The transport is the caller's.
class Replica {
 public:
  Replica(const Plan& plan, const Model& model, const ThreadPool& pool = {});

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] const Model& live() const { return live_; }
  [[nodiscard]] const Model& agreed() const { return agreed_; }
  /// What a table's Combiner should foresee.
  [[nodiscard]] Curvature curvature(std::size_t table) const;

  // For a caller that combines whole rows by a rule of its own. Exchange is the fast way.
  [[nodiscard]] std::size_t columns(std::size_t table) const { return live_.at(table).columns; }
  /// 1 for each row in [first, last) that differs from its agreed value.
  [[nodiscard]] std::vector<std::uint32_t> changed(std::size_t table, std::size_t first,
                                                   std::size_t last) const;
  /// Writes the rows' changes, one after the other without padding.
  void pack(std::size_t table, std::span<const WordId> ids, float* changes) const;
  /// Agrees on new values, from each row's change summed over the `workers[i]` peers that made
  /// one. `effort` is as for Combiner; zero takes the sums as they are.
  void apply(std::size_t table, std::span<const WordId> ids, const float* sums,
             std::span<const std::uint32_t> workers, double effort);

 private:
  const Plan& plan_;
  Model live_;
  std::vector<Matrix> storage_;
  Model agreed_;
};

}  // namespace zipfvec
