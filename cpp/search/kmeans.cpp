#include "search/kmeans.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "kernels/dispatch.h"

namespace zipfvec {
namespace {

constexpr int kRounds = 10;
constexpr std::size_t kRowsInBatch = 96;

/// Unit centres as columns, for the classes that have a direction. `live` receives those classes.
Matrix find_centres(MatrixView vectors, const std::vector<std::uint32_t>& assigned,
                    std::size_t classes, std::vector<std::uint32_t>& live) {
  const Matrix sums(classes, vectors.columns);
  for (std::size_t row = 0; row < vectors.rows; ++row) {
    float* const sum = sums.row(assigned[row]);
    std::transform(sum, sum + vectors.columns, vectors.row(row), sum, std::plus{});
  }
  Matrix centres(vectors.columns, classes);
  live.clear();
  for (std::uint32_t index = 0; index < classes; ++index) {
    const float* const sum = sums.row(index);
    const float length = std::sqrt(std::inner_product(sum, sum + vectors.columns, sum, 0.0F));
    if (length == 0) continue;
    for (std::size_t column = 0; column < vectors.columns; ++column)
      centres.row(column)[live.size()] = sum[column] / length;
    live.push_back(index);
  }
  return centres;
}

}  // namespace

std::vector<std::uint32_t> cluster(MatrixView vectors, std::size_t classes,
                                   const ThreadPool& pool) {
  classes = std::min(classes, vectors.rows);
  const Kernels& kernels = chosen_kernels();
  std::vector<std::uint32_t> assigned(vectors.rows), live;
  for (std::size_t row = 0; row < vectors.rows; ++row)
    assigned[row] = static_cast<std::uint32_t>(row % classes);
  for (int round = 0; round < kRounds; ++round) {
    const Matrix centres = find_centres(vectors, assigned, classes, live);
    if (live.empty()) break;
    pool.for_ranges(vectors.rows, kRowsInBatch, [&](std::size_t begin, std::size_t end) {
      const Matrix scores(end - begin, live.size());
      kernels.multiply({vectors.row(begin), vectors.stride, 1, centres.data, centres.stride,
                        scores.data, scores.stride, scores.rows, scores.columns, vectors.columns, 0,
                        1});
      for (std::size_t row = begin; row < end; ++row) {
        const std::span score(scores.row(row - begin), live.size());
        assigned[row] =
            live[static_cast<std::size_t>(std::ranges::max_element(score) - score.begin())];
      }
    });
  }
  return assigned;
}

}  // namespace zipfvec
