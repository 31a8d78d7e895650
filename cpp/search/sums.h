#pragma once

#include <cstdint>
#include <span>

#include "base/matrix.h"

namespace zipfvec {

/// Row n of `sums` gets the weighted sum of the `rows` of `vectors` that lie before `ends[n]`, and
/// after those of the sum before it. Vectors need no alignment or padding.
void sum_rows(MatrixView vectors, std::span<const std::int64_t> rows,
              std::span<const float> weights, std::span<const std::int64_t> ends, MatrixView sums);

}  // namespace zipfvec
