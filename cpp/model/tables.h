#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/matrix.h"
#include "base/parallel.h"
#include "kernels/kernels.h"
#include "model/settings.h"

namespace zipfvec {

/// The working rows of one table, in Matrix's layout. A WorkingModel owns them.
struct Table : MatrixView {
  /// Empty, or non-zero for each row that must not change.
  std::span<const std::uint8_t> frozen = {};
  /// Where only some rows are held: each row's place.
  std::span<const std::uint32_t> slots = {};
  /// 0 for floats. Otherwise the numbers are 16-bit multiples of this, which only `kernels` can
  /// read, and `stride` counts pairs of them.
  float unit = 0;
  const RowKernels* kernels = nullptr;

  [[nodiscard]] float* row(std::size_t id) const {
    return MatrixView::row(slots.empty() ? id : slots[id]);
  }
  /// To and from a padded row of floats.
  void read(std::size_t id, float* floats) const {
    kernels->to_floats(row(id), unit > 0 ? unit : 1, static_cast<int>(columns), floats);
  }
  void write(std::size_t id, const float* floats) const {
    kernels->from_floats(floats, unit > 0 ? unit : 1, static_cast<int>(columns), row(id));
  }
  /// Room for copies of this many rows.
  [[nodiscard]] Matrix blank_rows(std::size_t count) const { return {count, stride}; }
};

/// A model is a list of tables. One that its settings do not use has no rows.
using Model = std::vector<Table>;

/// The places of word2vec's tables in that list. Code for any model goes by TableUse instead.
enum Word2VecTable : std::uint8_t { kInputs, kOutputs, kNodes, kPositions, kNgrams };

/// A table's size, and how its rows start.
struct TableShape {
  const char* name;
  std::size_t rows;
  std::size_t columns;
  double range = 0;  ///< Weights start uniformly within this.
  std::uint64_t seed = 0;
  std::size_t zero_rows = 0;  ///< The first rows, which start at zero all the same.
  float centre = 0;           ///< What the range lies around.
  bool keeps_floats = false;  ///< Even when the other tables have 16 bits.

  /// A row depends only on its number and the shape.
  void start_row(std::size_t id, float* row) const;
  [[nodiscard]] double bytes() const {
    return static_cast<double>(rows) * static_cast<double>(padded_width(columns) * sizeof(float));
  }
};

std::vector<TableShape> word2vec_shapes(const Settings& settings, std::size_t words,
                                        std::size_t ngram_rows = 0);

/// Throws MemoryError if the tables cannot fit.
void require_model_memory(std::span<const TableShape> shapes);

/// Starts the rows from `first` on.
void start_rows(const TableShape& shape, MatrixView table, std::size_t first,
                const ThreadPool& pool);

}  // namespace zipfvec
