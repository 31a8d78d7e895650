#pragma once

#include <vector>

#include "base/matrix.h"
#include "base/rows.h"
#include "sharing/combiner.h"

namespace zipfvec {

/// The home of word2vec's deliberate races: it hands out rows that other threads read and write at
/// the same time, without locks. A lost update costs one step of one row.
///
/// Hot rows would bounce between the cores' caches. The thread trains private copies of those, and
/// `publish` folds them into the shared table.
class HogwildRows final : public Rows {
 public:
  HogwildRows(MatrixView shared, std::span<const WordId> hot);

  void resolve(std::span<const WordId> ids, float** rows) override;
  /// Takes fresh copies of the hot rows.
  void refresh();
  /// Adds the private copies' changes to the shared rows, and refreshes them.
  void publish(const Combiner& combiner, std::size_t workers);

 private:
  MatrixView shared_;
  std::span<const WordId> hot_;
  // For each id up to just past the last hot one: one more than the number of its copy, or zero.
  std::vector<std::uint16_t> slots_;
  Matrix private_;
  Matrix start_;
};

}  // namespace zipfvec
