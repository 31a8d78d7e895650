#include "model/working_model.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/error.h"
#include "kernels/dispatch.h"

namespace zipfvec {
namespace {

// A huge page's worth, so that threads seldom wait on the same fault.
std::size_t rows_in_task(const Table& table) {
  return 1 + (std::size_t{1} << 19) / (table.stride + 1);
}

bool is_within(float tolerance, const float* a, const float* b, std::size_t columns) {
  return std::equal(a, a + columns, b,
                    [=](float x, float y) { return std::abs(x - y) < tolerance; });
}

}  // namespace

WorkingModel::WorkingModel(std::span<const TableShape> shapes, FrozenRows frozen, bool is_partial)
    : is_partial_(is_partial), frozen_(std::move(frozen)) {
  frozen_.resize(shapes.size());
  for (const TableShape& shape : shapes) {
    const std::span flags = frozen_[tables_.size()];
    if (!flags.empty() && flags.size() != shape.rows)
      throw Error("the locks do not match the rows");
    Storage& storage =
        storage_.emplace_back(Storage{{shape.rows + 1, shape.columns}, shape.keeps_floats});
    if (is_partial) storage.slots.resize(shape.rows);
    tables_.push_back(
        {storage.rows.slice(0, shape.rows), flags, storage.slots, 0, &chosen_kernels().float32});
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
    const Matrix scratch(2, tables_[table].columns);
    for (std::size_t place = begin + first; place < begin + last; ++place) {
      const std::size_t id = is_partial_ ? storage_[table].chosen[place] : place;
      task(id, scratch);
    }
  };
  const std::size_t count = end - begin, grain = rows_in_task(tables_[table]);
  // Nothing polls this pool: an interruption would leave a table half stored.
  count <= grain ? run(0, count) : ThreadPool{threads}.for_ranges(count, grain, run);
}

template <class Task>
void WorkingModel::drain_rows(std::size_t table, bool frees, int threads, const Task& task) {
  const std::size_t at_once = rows_in_task(tables_[table]) * static_cast<std::size_t>(threads);
  for (std::size_t begin = 0; begin < held(table); begin += at_once) {
    const std::size_t end = std::min(begin + at_once, held(table));
    for_rows(table, begin, end, threads, task);
    if (frees && !is_partial_) storage_[table].rows.free_rows_before(end);
  }
}

void WorkingModel::require_fit(std::size_t table, MatrixView floats) const {
  if (floats.rows != tables_.at(table).rows || floats.columns != tables_[table].columns)
    throw Error("the weights do not match the vocabulary and settings");
}

void WorkingModel::set_unit(float unit, int threads) {
  const std::lock_guard lock(converting_);
  const Kernels& kernels = chosen_kernels();
  for (std::size_t index = 0; index < tables_.size(); ++index) {
    Storage& storage = storage_[index];
    if (tables_[index].unit == unit || storage.keeps_floats) continue;
    Table next = tables_[index];
    const Matrix rows(next.rows + 1, unit > 0 ? (next.columns + 1) / 2 : next.columns);
    next.data = rows.data, next.stride = rows.stride, next.unit = unit;
    next.kernels = unit > 0 ? &kernels.int16 : &kernels.float32;
    const auto convert = [&](std::size_t id, const Matrix& scratch) {
      tables_[index].read(id, scratch.data);
      next.write(id, scratch.data);
    };
    if (storage.is_filled) drain_rows(index, true, threads, convert);
    storage.rows = rows;
    storage.rounding = std::max(storage.rounding, unit);
    tables_[index] = next;
  }
}

void WorkingModel::start(std::size_t table, const TableShape& shape, int threads) {
  require_fit(table, {nullptr, shape.rows, shape.columns});
  for_rows(table, 0, held(table), threads, [&](std::size_t id, const Matrix& scratch) {
    shape.start_row(id, scratch.data);
    tables_[table].write(id, scratch.data);
  });
  Storage& storage = storage_[table];
  storage.is_filled = true, storage.start = shape, storage.rounding = tables_[table].unit;
}

void WorkingModel::load(std::size_t table, MatrixView floats, int threads) {
  require_fit(table, floats);
  for_rows(table, 0, held(table), threads, [&](std::size_t id, const Matrix& scratch) {
    std::memcpy(scratch.data, floats.row(id), floats.columns * sizeof(float));
    tables_[table].write(id, scratch.data);
  });
  Storage& storage = storage_[table];
  storage.is_filled = true, storage.start.reset(), storage.rounding = tables_[table].unit;
}

void WorkingModel::store(std::size_t table, MatrixView floats, int threads, bool frees) {
  const std::lock_guard lock(converting_);
  require_fit(table, floats);
  Storage& storage = storage_[table];
  const std::optional<TableShape>& start = storage.start;
  const auto store_row = [&](std::size_t id, const Matrix& scratch) {
    const float *trained = scratch.row(0), *earlier = floats.row(id);
    tables_[table].read(id, scratch.row(0));
    if (start && storage.rounding > 0) {
      const bool has_left = std::abs(trained[0] - start->centre) > start->range + storage.rounding;
      if (!has_left) start->start_row(id, scratch.row(1));
      earlier = has_left ? trained : scratch.row(1);
    }
    const bool is_unmoved = storage.rounding > 0 &&
                            is_within(0.999F * storage.rounding, trained, earlier, floats.columns);
    std::memmove(floats.row(id), is_unmoved ? earlier : trained, floats.columns * sizeof(float));
  };
  drain_rows(table, frees, threads, store_row);
  storage.is_filled &= !frees;
}

Table WorkingModel::held_rows(std::size_t table) const {
  const Table& all = tables_[table];
  return {{all.data + (is_partial_ ? all.stride : 0), held(table), all.columns, all.stride},
          {},
          {},
          all.unit,
          all.kernels};
}

}  // namespace zipfvec
