#include "search/sums.h"

#include <algorithm>

#include "base/error.h"
#include "base/prefetch.h"

namespace zipfvec {

void sum_rows(MatrixView vectors, std::span<const std::int64_t> rows,
              std::span<const float> weights, std::span<const std::int64_t> ends, MatrixView sums) {
  constexpr std::size_t kAhead = 6;
  const auto is_outside = [&](std::int64_t row) {
    return static_cast<std::size_t>(row) >= vectors.rows;
  };
  if (weights.size() != rows.size() || std::ranges::any_of(rows, is_outside))
    throw Error("the rows do not match the vectors");
  std::size_t at = 0;
  for (std::size_t index = 0; index < ends.size(); ++index) {
    float* const sum = sums.row(index);
    std::fill_n(sum, sums.columns, 0);
    for (; at < std::min(static_cast<std::size_t>(ends[index]), rows.size()); ++at) {
      const float* const next =
          vectors.row(static_cast<std::size_t>(rows[std::min(at + kAhead, rows.size() - 1)]));
      prefetch_row(next, sums.columns);
      const float* const row = vectors.row(static_cast<std::size_t>(rows[at]));
      const float weight = weights[at];
      for (std::size_t column = 0; column < sums.columns; ++column)
        sum[column] += weight * row[column];
    }
  }
}

}  // namespace zipfvec
