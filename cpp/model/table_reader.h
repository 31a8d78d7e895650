#pragma once

#include <functional>

#include "model/tables.h"

namespace zipfvec {

/// How large a table's numbers and rows are.
struct Extent {
  float largest = 0;  ///< Of any number. It is not finite if any is not.
  float longest = 0;
  float usual_length = 0;  ///< The root mean square.
};

/// Reads a table, whether it is being trained, is the user's, or is yet to be started.
class TableReader {
 public:
  explicit TableReader(const Table& table);
  explicit TableReader(MatrixView floats);
  explicit TableReader(const TableShape& shape);

  /// To a padded row of floats.
  void read(std::size_t id, float* floats) const { read_(id, floats); }
  [[nodiscard]] Extent extent(int threads) const;

 private:
  std::size_t rows_, columns_;
  std::function<void(std::size_t, float*)> read_;
};

}  // namespace zipfvec
