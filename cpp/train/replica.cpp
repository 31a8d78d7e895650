#include "train/replica.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "base/machine.h"

namespace zipfvec {
namespace {

void require_rows(std::span<const WordId> ids, MatrixView matrix) {
  if (std::ranges::any_of(ids, [&](WordId id) { return id >= matrix.rows; }))
    throw Error("a row is outside the model");
}

}  // namespace

Replica::Replica(const Plan& plan, const Model& model)
    : plan_(plan), live_{model.input, model.output, model.nodes} {
  require_memory(2 * model_bytes(plan.options, model.input.rows), "the model and its agreed copy");
  for (std::size_t layer = 0; layer < live_.size(); ++layer) {
    agreed_[layer] = Matrix(live_[layer].rows, live_[layer].columns);
    std::copy_n(live_[layer].data, live_[layer].rows * live_[layer].stride, agreed_[layer].data);
  }
}

std::vector<std::uint32_t> Replica::changed(Layer layer, std::size_t first,
                                            std::size_t last) const {
  const MatrixView live = live_.at(layer);
  std::vector<std::uint32_t> flags;
  for (std::size_t row = first; row < std::min(last, live.rows); ++row) {
    flags.push_back(
        std::memcmp(live.row(row), agreed_[layer].row(row), live.columns * sizeof(float)) != 0 ? 1
                                                                                               : 0);
  }
  return flags;
}

void Replica::pack(Layer layer, std::span<const WordId> ids, float* changes) const {
  const MatrixView live = live_.at(layer);
  require_rows(ids, live);
  for (const WordId id : ids) {
    changes = std::transform(live.row(id), live.row(id) + live.columns, agreed_[layer].row(id),
                             changes, std::minus{});
  }
}

void Replica::apply(Layer layer, std::span<const WordId> ids, const float* sums,
                    std::span<const std::uint32_t> workers, double effort) {
  const MatrixView live = live_.at(layer), agreed = agreed_[layer];
  require_rows(ids, live);
  // Over these long rounds, damping the input rows as much as the outputs would under-train them.
  const float curvature = Combiner::kCurvature / (layer == kInput ? 8 : 1);
  // Built on the agreed rows, so that every peer finds the same axis.
  Combiner combiner(plan_, {agreed_[kInput], agreed_[kOutput], agreed_[kNodes], {}}, layer,
                    curvature);
  combiner.prepare(effort);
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
