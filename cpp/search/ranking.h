#pragma once

#include <vector>

#include "search/nearest.h"

namespace zipfvec {

/// Row i has the entries from `starts[i]` up to `starts[i + 1]`. A negative column is none.
struct SparseRows {
  std::span<const std::int64_t> starts;
  std::span<const std::int32_t> columns;
  std::span<const float> values;
};

/// A term of the score that few items have: a question's row of `asked`, times `table`.
struct SparseTerm {
  SparseRows asked;
  SparseRows table;  ///< Without one, the columns of `asked` are the items.
  float knee;        ///< Unless it is 0, a product x counts as log(1 + x / knee).
  float weight;
};

/// A term that all items have: a question's row of `queries`, times the item's row.
struct DenseTerm {
  MatrixView queries;
  MatrixView items;
};

/// An item's score for a question is its bias plus the terms.
struct Ranking {
  std::size_t questions;
  std::span<const float> biases;
  std::vector<DenseTerm> dense;
  std::vector<SparseTerm> sparse;
  /// Null, or where each answer's sparse terms go, before their weights.
  float* features = nullptr;
};

/// An item whose score is below this is no answer.
inline constexpr float kLowestScore = -1e20F;

void rank_items(const Ranking& ranking, const Answers& answers, const ThreadPool& pool);

}  // namespace zipfvec
