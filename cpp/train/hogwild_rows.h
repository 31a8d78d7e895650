#pragma once

#include "base/matrix.h"
#include "train/combiner.h"
#include "train/rows.h"

namespace zipfvec {

/// The home of the deliberate races: it hands out rows that other threads read and write at the
/// same time, without locks. A lost update costs one step of one row.
///
/// The first rows are the busiest, and would bounce between the cores' caches. The worker trains
/// private copies of those, and `publish` folds them into the shared matrix.
class HogwildRows final : public Rows {
 public:
  HogwildRows(MatrixView shared, std::size_t private_rows);

  void resolve(std::span<const WordId> ids, float** rows) override;
  /// Adds the private copies' changes to the shared rows, and refreshes them.
  void publish(const Combiner& combiner, std::size_t workers);

 private:
  void refresh();

  MatrixView shared_;
  Matrix private_;
  Matrix start_;
};

}  // namespace zipfvec
