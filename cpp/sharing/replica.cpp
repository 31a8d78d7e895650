#include "sharing/replica.h"

#include "base/os/machine.h"

namespace zipfvec {

Replica::Replica(const Plan& plan, const Model& model, const ThreadPool& pool, bool has_long_rounds)
    : plan_(plan), has_long_rounds_(has_long_rounds), live_(model) {
  double bytes = 0;
  for (const TableShape& shape : plan.shapes) bytes += shape.bytes();
  require_memory(2 * bytes, "the model and its agreed copy");
  for (const Table& table : model) {
    const Table& copy = agreed_.emplace_back(
        Table{storage_.emplace_back(table.rows, table.columns), {}, {}, 0, &plan.kernels.float32});
    pool.for_ranges(table.rows, 4096, [&](std::size_t begin, std::size_t end) {
      for (std::size_t id = begin; id < end; ++id) table.read(id, copy.row(id));
    });
  }
}

void Replica::round_as_live(const ThreadPool& pool) const {
  for (std::size_t index = 0; index < live_.size(); ++index) {
    const Table &live = live_[index], &agreed = agreed_[index];
    pool.for_ranges(live.unit > 0 ? live.rows : 0, 4096, [&](std::size_t begin, std::size_t end) {
      const Matrix row = live.blank_rows(1);
      for (std::size_t id = begin; id < end; ++id) {
        live.kernels->from_floats(agreed.row(id), live.unit, static_cast<int>(live.columns),
                                  row.data);
        live.kernels->to_floats(row.data, live.unit, static_cast<int>(live.columns),
                                agreed.row(id));
      }
    });
  }
}

std::optional<Curvature> Replica::curvature(std::size_t table) const {
  if (!has_long_rounds_) return std::nullopt;
  const bool is_input = plan_.uses[table].role != Role::kOutput;
  return Curvature{damping::kRoundAlong,
                   is_input ? damping::kRoundAcrossInputs : damping::kRoundAcrossOutputs};
}

}  // namespace zipfvec
