#pragma once

#include <cstddef>

#include "base/limits.h"
#include "base/os/pages.h"

namespace zipfvec {

/// Floats from one row to the next: rows fill whole cache lines, and the padding stays zero.
constexpr std::size_t padded_width(std::size_t columns) {
  constexpr std::size_t kFloats = kCacheLine / sizeof(float);
  return (columns + kFloats - 1) / kFloats * kFloats;
}

struct MatrixView {
  float* data = nullptr;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t stride = 0;

  [[nodiscard]] float* row(std::size_t index) const { return data + index * stride; }
  [[nodiscard]] MatrixView slice(std::size_t first, std::size_t count) const {
    return {row(first), count, columns, stride};
  }
};

/// A zeroed matrix in the layout that the kernels need. Copies share their rows.
class Matrix : public MatrixView {
 public:
  Matrix() = default;
  Matrix(std::size_t row_count, std::size_t column_count)
      : MatrixView{nullptr, row_count, column_count, padded_width(column_count)},
        pages_(rows * stride * sizeof(float)) {
    data = pages_.as<float>();
  }

  void free_rows_before(std::size_t end) const { pages_.free_before(end * stride * sizeof(float)); }

 private:
  Pages pages_;
};

}  // namespace zipfvec
