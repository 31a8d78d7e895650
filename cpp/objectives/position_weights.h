#pragma once

#include <numeric>
#include <vector>

#include "base/matrix.h"
#include "base/rows.h"
#include "kernels/kernels.h"

namespace zipfvec {

/// One worker's position weights. They learn too slowly for 16 bits, so they are always floats.
/// Steps read copies in the rows' type, and sum up changes, which the floats then take.
class PositionWeights {
 public:
  /// Their rate, as a share of the rows'.
  static constexpr float kRate = 0.015F;
  /// They meet every example, so they need to learn from only one step in this many.
  static constexpr unsigned kPeriod = 4;

  /// `unit` is that of the rows, or 0.
  PositionWeights(const RowKernels& kernels, std::size_t offsets, std::size_t columns, float unit)
      : kernels_(kernels),
        unit_(unit),
        storage_(2 * offsets, columns),
        ids_(offsets),
        floats_(offsets) {
    std::iota(ids_.begin(), ids_.end(), 0);
    for (const WordId id : ids_) {
      copies_.push_back(storage_.row(id));
      changes_.push_back(storage_.row(offsets + id));
    }
  }

  [[nodiscard]] std::span<const WordId> ids() const { return ids_; }

  /// Starts a piece.
  void begin(Rows& rows) {
    rows.resolve(ids_, floats_.data());
    steps_ = 0;
    absorb(0);
  }

  /// Runs a step with these weights, if there are any, and returns its loss.
  float run(Step& step) {
    if (ids_.empty()) return kernels_.step(step);
    const bool learns = steps_++ % kPeriod == 0;
    step.positions = &copies_[ids_.size() / 2];
    step.position_changes = learns ? &changes_[ids_.size() / 2] : nullptr;
    const float loss = kernels_.step(step);
    if (learns) absorb(unit_ > 0 ? kRate * unit_ * step.rate / kSlopeShare : kRate);
    return loss;
  }

 private:
  void absorb(float scale) {
    for (const WordId id : ids_) {
      kernels_.absorb(changes_[id], scale, floats_[id], unit_ > 0 ? unit_ : 1,
                      static_cast<int>(storage_.columns), copies_[id]);
    }
  }

  const RowKernels& kernels_;
  float unit_;
  Matrix storage_;
  std::vector<WordId> ids_;
  std::vector<float*> floats_, copies_, changes_;
  unsigned steps_ = 0;
};

}  // namespace zipfvec
