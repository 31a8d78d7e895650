#pragma once

#include "kernels/kernels.h"
#include "kernels/simd.h"

namespace zipfvec {
namespace {

constexpr int kPanelWidth = kRegisters / 8;
constexpr int kPanelDepth = smaller(256, 8192 / (kPanelWidth * kLanes));
constexpr int kTileRows = 6;

/// A piece of `b`, copied side by side so that it stays in the first-level cache.
struct Panel {
  std::size_t first_depth;
  std::size_t column;
  int depth;
  Floats values[kPanelDepth * kPanelWidth];
};

template <int Rows, int Width>
[[gnu::noinline]] void multiply_tile(const Product& product, const Panel& panel, std::size_t row) {
  const std::size_t row_stride = product.a_row_stride, depth_stride = product.a_depth_stride;
  const float* a = product.a + row * row_stride + panel.first_depth * depth_stride;
  Floats sums[Rows * Width] = {};
  for (const Floats *b = panel.values, *end = b + panel.depth * Width; b != end;
       b += Width, a += depth_stride) {
    ZIPFVEC_UNROLL
    for (int i = 0; i < Rows * Width; ++i) sums[i] += a[i / Width * row_stride] * b[i % Width];
  }
  const float keep = panel.first_depth == 0 ? product.keep : 1, scale = product.scale;
  const std::size_t stride = product.c_stride / kLanes;
  Floats* const c = vectors(product.c + panel.column) + row * stride;
  ZIPFVEC_UNROLL
  for (int i = 0; i < Rows * Width; ++i) {
    Floats& out = c[i / Width * stride + i % Width];
    out = keep == 0 ? scale * sums[i] : keep * out + scale * sums[i];
  }
}

template <int Width>
void multiply_panel(const Product& product, Panel& panel) {
  const float* b = product.b + panel.first_depth * product.b_stride + panel.column;
  for (int k = 0; k < panel.depth; ++k, b += product.b_stride) {
    for (int i = 0; i < Width; ++i) panel.values[k * Width + i] = vectors(b)[i];
  }
  std::size_t row = 0;
  for (; row + kTileRows <= product.rows; row += kTileRows)
    multiply_tile<kTileRows, Width>(product, panel, row);
  with_constant<kTileRows - 1>(static_cast<int>(product.rows - row), [&](auto rows) {
    multiply_tile<rows.kValue, Width>(product, panel, row);
  });
}

inline void multiply(const Product& product) {
  Panel panel;
  for (panel.first_depth = 0; panel.first_depth < product.depth; panel.first_depth += kPanelDepth) {
    const std::size_t left = product.depth - panel.first_depth;
    panel.depth = left < kPanelDepth ? static_cast<int>(left) : kPanelDepth;
    for (panel.column = 0; panel.column < product.columns;
         panel.column += std::size_t{kPanelWidth} * kLanes) {
      const std::size_t width = (product.columns - panel.column + kLanes - 1) / kLanes;
      with_constant<kPanelWidth>(width < kPanelWidth ? static_cast<int>(width) : kPanelWidth,
                                 [&](auto size) { multiply_panel<size.kValue>(product, panel); });
    }
  }
}

}  // namespace
}  // namespace zipfvec
