#pragma once

#include <span>
#include <vector>

#include "sharing/combiner.h"

namespace zipfvec {

/// A whole model that trains apart from its peers on other machines. It remembers each row as the
/// peers last agreed on it, so that they can exchange changes. The transport is the caller's.
class Replica {
 public:
  Replica(const Plan& plan, const Model& model, const ThreadPool& pool = {},
          bool has_long_rounds = true);

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] const Model& live() const { return live_; }
  [[nodiscard]] const Model& agreed() const { return agreed_; }
  /// Call it when the live rows have been rounded to another unit. Every peer would otherwise
  /// send that same rounding as a change of its own.
  void round_as_live(const ThreadPool& pool) const;
  /// What a table's Combiner should foresee. After a short round it measures instead.
  [[nodiscard]] std::optional<Curvature> curvature(std::size_t table) const;

 private:
  const Plan& plan_;
  bool has_long_rounds_;
  const Model& live_;
  std::vector<Matrix> storage_;
  Model agreed_;
};

}  // namespace zipfvec
