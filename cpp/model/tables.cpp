#include "model/tables.h"

#include <algorithm>

#include "base/error.h"
#include "base/os/machine.h"
#include "base/random.h"

namespace zipfvec {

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
           .centre = 1,
           .keeps_floats = true},
          {"ngrams", ngram_rows, columns, settings.init_range / width,
           Random(seed).fork(kNgrams).next()}};
}

void require_model_memory(std::span<const TableShape> shapes) {
  double bytes = 0;
  for (const TableShape& shape : shapes) bytes += shape.bytes();
  require_memory(bytes, concat(shapes[0].rows, " words of dimension ", shapes[0].columns));
}

void TableShape::start_row(std::size_t id, float* row) const {
  if (id < zero_rows || (range == 0 && centre == 0)) return void(std::fill_n(row, columns, 0));
  Random random = Random(~seed).fork(id);
  const auto reach = static_cast<float>(range);
  for (float& weight : std::span(row, columns)) weight = centre + random.symmetric() * reach;
}

void start_rows(const TableShape& shape, MatrixView table, std::size_t first,
                const ThreadPool& pool) {
  constexpr std::size_t kRowsInTask = 4096;
  if (table.columns != shape.columns || first > table.rows)
    throw Error("the weights do not match the vocabulary and settings");
  pool.for_ranges(table.rows - first, kRowsInTask, [&](std::size_t begin, std::size_t end) {
    for (std::size_t id = first + begin; id < first + end; ++id) shape.start_row(id, table.row(id));
  });
}

}  // namespace zipfvec
