#include "sharing/replica.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "base/os/machine.h"

namespace zipfvec {
namespace {

void require_rows(std::span<const WordId> ids, MatrixView matrix) {
  if (std::ranges::any_of(ids, [&](WordId id) { return id >= matrix.rows; }))
    throw Error("a row is outside the model");
}

}  // namespace

Replica::Replica(const Plan& plan, const Model& model, const ThreadPool& pool)
    : plan_(plan), live_(model) {
  double bytes = 0;
  for (const TableShape& shape : plan.shapes) bytes += shape.bytes();
  require_memory(2 * bytes, "the model and its agreed copy");
  for (const Table& table : model) {
    agreed_.push_back({storage_.emplace_back(table.rows, table.columns)});
    pool.for_ranges(table.rows * table.stride, 1 << 19, [&](std::size_t begin, std::size_t end) {
      std::copy(table.data + begin, table.data + end, agreed_.back().data + begin);
    });
  }
}

// A round is so long that its start tells little of its curvature. This is trained English text's,
// but lower for the input rows, which would be under-trained.
Curvature Replica::curvature(std::size_t table) const {
  return plan_.uses[table].partner != kInputs ? Curvature{3, 0.03F} : Curvature{3, 0.2F};
}

std::vector<std::uint32_t> Replica::changed(std::size_t table, std::size_t first,
                                            std::size_t last) const {
  const MatrixView live = live_.at(table);
  std::vector<std::uint32_t> flags;
  for (std::size_t row = first; row < std::min(last, live.rows); ++row) {
    flags.push_back(
        std::memcmp(live.row(row), agreed_[table].row(row), live.columns * sizeof(float)) != 0 ? 1
                                                                                               : 0);
  }
  return flags;
}

void Replica::pack(std::size_t table, std::span<const WordId> ids, float* changes) const {
  const MatrixView live = live_.at(table);
  require_rows(ids, live);
  for (const WordId id : ids) {
    changes = std::transform(live.row(id), live.row(id) + live.columns, agreed_[table].row(id),
                             changes, std::minus{});
  }
}

void Replica::apply(std::size_t table, std::span<const WordId> ids, const float* sums,
                    std::span<const std::uint32_t> workers, double effort) {
  const MatrixView live = live_.at(table), agreed = agreed_[table];
  require_rows(ids, live);
  // Built on the agreed rows, so that every peer finds the same axis.
  Combiner combiner(plan_, agreed_, table);
  combiner.prepare(effort, curvature(table));
  const Matrix sum(1, live.columns), zero(1, live.columns);
  for (std::size_t index = 0; index < ids.size(); ++index) {
    const WordId id = ids[index];
    const float* const change = sum.data;
    std::copy_n(sums + index * live.columns, live.columns, sum.data);
    combiner.merge(id, agreed.row(id), zero.data, {&change, 1}, workers[index]);
    std::copy_n(agreed.row(id), live.columns, live.row(id));
  }
}

}  // namespace zipfvec
