#include "model/working_model.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/error.h"

namespace zipfvec {
namespace {

// A huge page's worth, so that threads seldom wait on the same fault.
std::size_t rows_in_task(const Table& table) {
  return 1 + (std::size_t{1} << 19) / (table.stride + 1);
}

}  // namespace

WorkingModel::WorkingModel(std::span<const TableShape> shapes, FrozenRows frozen, bool is_partial)
    : is_partial_(is_partial), frozen_(std::move(frozen)) {
  frozen_.resize(shapes.size());
  for (const TableShape& shape : shapes) {
    const std::span flags = frozen_[tables_.size()];
    if (!flags.empty() && flags.size() != shape.rows)
      throw Error("the locks do not match the rows");
    Storage& storage = storage_.emplace_back(Storage{{shape.rows + 1, shape.columns}});
    if (is_partial) storage.slots.resize(shape.rows);
    tables_.push_back({storage.rows.slice(0, shape.rows), flags, storage.slots});
  }
}

void WorkingModel::choose_none() {
  for (Storage& storage : storage_) {
    for (const WordId id : storage.chosen) storage.slots[id] = 0;
    storage.chosen.clear();
  }
}

void WorkingModel::choose(std::size_t table, std::span<const WordId> ids) {
  Storage& storage = storage_[table];
  for (const WordId id : ids) {
    if (id >= storage.slots.size() || storage.slots[id] != 0) continue;
    storage.chosen.push_back(id);
    storage.slots[id] = static_cast<std::uint32_t>(storage.chosen.size());
  }
}

std::size_t WorkingModel::held(std::size_t table) const {
  return is_partial_ ? storage_[table].chosen.size() : tables_[table].rows;
}

template <class Task>
void WorkingModel::for_rows(std::size_t table, std::size_t begin, std::size_t end, int threads,
                            const Task& task) const {
  const auto run = [&](std::size_t first, std::size_t last) {
    for (std::size_t place = begin + first; place < begin + last; ++place) {
      const std::size_t id = is_partial_ ? storage_[table].chosen[place] : place;
      task(id, tables_[table].row(id));
    }
  };
  const std::size_t count = end - begin, grain = rows_in_task(tables_[table]);
  // Nothing polls this pool: an interruption would leave a table half stored.
  count <= grain ? run(0, count) : ThreadPool{threads}.for_ranges(count, grain, run);
}

void WorkingModel::require_fit(std::size_t table, MatrixView floats) const {
  if (floats.rows != tables_.at(table).rows || floats.columns != tables_[table].columns)
    throw Error("the weights do not match the vocabulary and settings");
}

void WorkingModel::start(std::size_t table, const TableShape& shape, int threads) {
  require_fit(table, {nullptr, shape.rows, shape.columns});
  for_rows(table, 0, held(table), threads,
           [&](std::size_t id, float* row) { shape.start_row(id, row); });
}

void WorkingModel::load(std::size_t table, MatrixView floats, int threads) {
  require_fit(table, floats);
  for_rows(table, 0, held(table), threads, [&](std::size_t id, float* row) {
    std::memcpy(row, floats.row(id), floats.columns * sizeof(float));
  });
}

void WorkingModel::store(std::size_t table, MatrixView floats, int threads, bool frees) {
  require_fit(table, floats);
  const std::size_t at_once = rows_in_task(tables_[table]) * static_cast<std::size_t>(threads);
  for (std::size_t begin = 0; begin < held(table); begin += at_once) {
    const std::size_t end = std::min(begin + at_once, held(table));
    for_rows(table, begin, end, threads, [&](std::size_t id, const float* row) {
      std::memcpy(floats.row(id), row, floats.columns * sizeof(float));
    });
    if (frees && !is_partial_) storage_[table].rows.free_rows_before(end);
  }
}

bool WorkingModel::is_finite(int threads) const {
  std::atomic<bool> finite{true};
  for (std::size_t table = 0; table < tables_.size(); ++table) {
    for_rows(table, 0, held(table), threads, [&](std::size_t /*id*/, const float* row) {
      // Only an exponent of all ones carries into the sign bit.
      std::uint32_t carries = 0;
      for (const float weight : std::span(row, tables_[table].columns))
        carries |= (std::bit_cast<std::uint32_t>(weight) & 0x7F80'0000U) + 0x0080'0000U;
      if (carries >> 31 != 0) finite = false;
    });
  }
  return finite;
}

}  // namespace zipfvec
