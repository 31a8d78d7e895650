#include "model/tables.h"

#include <algorithm>
#include <bit>

#include "base/error.h"
#include "base/os/machine.h"
#include "base/random.h"

namespace zipfvec {
namespace {

// A huge page's worth, so that threads seldom wait on the same fault.
std::size_t rows_per_task(MatrixView matrix) {
  return 1 + (std::size_t{1} << 19) / (matrix.stride + 1);
}

}  // namespace

std::vector<TableShape> word2vec_shapes(const Settings& settings, std::size_t words,
                                        std::size_t ngram_rows) {
  const auto columns = static_cast<std::size_t>(settings.vector_size);
  const auto width = static_cast<double>(columns);
  const auto seed = static_cast<std::uint64_t>(settings.seed);
  return {{"inputs", words, columns, settings.init_range / width, seed},
          {"syn1neg", settings.noise_count() > 0 ? words : 0, columns},
          {"syn1", settings.hs != 0 ? words : 0, columns, settings.node_range / width,
           Random(seed).fork(kNodes).next()},
          {.name = "positions",
           .rows = static_cast<std::size_t>(settings.position_weights * 2 * settings.window),
           .columns = columns,
           .centre = 1},
          {"ngrams", ngram_rows, columns, settings.init_range / width,
           Random(seed).fork(kNgrams).next()}};
}

void require_model_memory(std::span<const TableShape> shapes) {
  double bytes = 0;
  for (const TableShape& shape : shapes) bytes += shape.bytes();
  require_memory(bytes, concat(shapes[0].rows, " words of dimension ", shapes[0].columns));
}

void start_rows(const TableShape& shape, MatrixView table, std::size_t first,
                const ThreadPool& pool) {
  first = std::min(std::max(first, shape.zero_rows), table.rows);
  if (shape.range == 0 && shape.centre == 0) return;
  const Random source(~shape.seed);
  const auto range = static_cast<float>(shape.range);
  pool.for_ranges(table.rows - first, rows_per_task(table),
                  [&](std::size_t begin, std::size_t end) {
                    for (std::size_t row = first + begin; row < first + end; ++row) {
                      Random random = source.fork(row);
                      for (float& weight : std::span(table.row(row), table.columns))
                        weight = shape.centre + random.symmetric() * range;
                    }
                  });
}

void add_context(MatrixView published, const Table& inputs, MatrixView outputs, float share) {
  for (std::size_t row = 0; row < published.rows; ++row) {
    if (!inputs.frozen.empty() && inputs.frozen[row] != 0) continue;
    std::transform(inputs.row(row), inputs.row(row) + inputs.columns, outputs.row(row),
                   published.row(row), [&](float in, float out) { return in + share * out; });
  }
}

bool all_finite(MatrixView matrix, const ThreadPool& pool) {
  std::atomic<bool> finite{true};
  pool.for_ranges(matrix.rows, rows_per_task(matrix), [&](std::size_t begin, std::size_t end) {
    // Only an exponent of all ones carries into the sign bit.
    std::uint32_t carries = 0;
    for (std::size_t row = begin; row < end; ++row) {
      for (const float weight : std::span(matrix.row(row), matrix.columns)) {
        carries |= (std::bit_cast<std::uint32_t>(weight) & 0x7F80'0000U) + 0x0080'0000U;
      }
    }
    if (carries >> 31 != 0) finite = false;
  });
  return finite;
}

}  // namespace zipfvec
