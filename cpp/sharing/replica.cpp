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

std::optional<Curvature> Replica::curvature(std::size_t table) const {
  if (!has_long_rounds_) return std::nullopt;
  const bool is_input = plan_.uses[table].partner != kInputs;
  return Curvature{damping::kRoundAlong,
                   is_input ? damping::kRoundAcrossInputs : damping::kRoundAcrossOutputs};
}

}  // namespace zipfvec
