#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/matrix.h"
#include "base/parallel.h"
#include "model/settings.h"

namespace zipfvec {

/// Weights that training changes, in Matrix's layout. The caller owns them.
struct Table : MatrixView {
  /// Empty, or non-zero for each row that must not change.
  std::span<const std::uint8_t> frozen = {};
};

/// A model is a list of tables. One that its settings do not use has no rows.
using Model = std::vector<Table>;

/// The places of word2vec's tables in that list.
enum Role : std::uint8_t { kInputs, kOutputs, kNodes, kPositions, kNgrams };

/// A table's size, and how its rows start.
struct TableShape {
  const char* name;
  std::size_t rows;
  std::size_t columns;
  double range = 0;  ///< Weights start uniformly within this.
  std::uint64_t seed = 0;
  std::size_t zero_rows = 0;  ///< The first rows, which start at zero all the same.
  float centre = 0;           ///< What the range lies around.

  [[nodiscard]] double bytes() const {
    return static_cast<double>(rows) * static_cast<double>(padded_width(columns) * sizeof(float));
  }
};

std::vector<TableShape> word2vec_shapes(const Settings& settings, std::size_t words,
                                        std::size_t ngram_rows = 0);

/// Throws MemoryError if the tables cannot fit.
void require_model_memory(std::span<const TableShape> shapes);

/// Starts the zeroed rows from `first` on. A row depends only on its number and the shape.
void start_rows(const TableShape& shape, MatrixView table, std::size_t first,
                const ThreadPool& pool);

/// Sets each row of `published` to its input row plus `share` of its output row. The rows that are
/// frozen in `inputs` are left as they are. `published` may be `inputs`.
void add_context(MatrixView published, const Table& inputs, MatrixView outputs, float share);

bool all_finite(MatrixView matrix, const ThreadPool& pool);

}  // namespace zipfvec
