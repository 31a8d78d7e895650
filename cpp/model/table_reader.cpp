#include "model/table_reader.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "kernels/dispatch.h"

namespace zipfvec {
namespace {

/// New rows are all alike, so this many stand for the rest.
constexpr std::size_t kNewRowsRead = 64;

struct Totals {
  RowSize most;
  double squares;

  void add(RowSize size, double square) {
    if (!std::isnan(most.largest) && !(size.largest <= most.largest)) most.largest = size.largest;
    most.square = std::max(most.square, size.square);
    squares += square;
  }
};

}  // namespace

TableReader::TableReader(const Table& table)
    : rows_(table.rows),
      columns_(table.columns),
      read_([table](std::size_t id, float* padded) { table.read(id, padded); }) {}

TableReader::TableReader(MatrixView floats)
    : rows_(floats.rows), columns_(floats.columns), read_([floats](std::size_t id, float* padded) {
        std::copy_n(floats.row(id), floats.columns, padded);
      }) {}

TableReader::TableReader(const TableShape& shape)
    : rows_(std::min(shape.rows, kNewRowsRead)),
      columns_(shape.columns),
      read_([shape](std::size_t id, float* padded) { shape.start_row(id, padded); }) {}

Extent TableReader::extent(int threads) const {
  const auto measure = chosen_kernels().measure;
  const std::size_t grain = 1 + (std::size_t{1} << 19) / (columns_ + 1);
  std::vector<Totals> ranges(1 + rows_ / grain);
  const auto scan = [&](std::size_t begin, std::size_t end) {
    const Matrix row(1, columns_);
    Totals own{};
    for (std::size_t id = begin; id < end; ++id) {
      read(id, row.data);
      const RowSize size = measure(row.data, static_cast<int>(columns_));
      own.add(size, size.square);
    }
    ranges[begin / grain] = own;
  };
  rows_ <= grain ? scan(0, rows_) : ThreadPool{threads}.for_ranges(rows_, grain, scan);
  Totals all{};
  for (const Totals& range : ranges) all.add(range.most, range.squares);
  const double mean = all.squares / static_cast<double>(std::max<std::size_t>(rows_, 1));
  return {all.most.largest, std::sqrt(all.most.square), static_cast<float>(std::sqrt(mean))};
}

}  // namespace zipfvec
