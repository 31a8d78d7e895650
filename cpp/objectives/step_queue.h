#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include "base/matrix.h"
#include "base/parallel.h"
#include "kernels/kernels.h"
#include "objectives/position_weights.h"

// An objective turns examples into steps for this queue. A learner calls `open` at each centre
// word, `add` or `add_each` for its examples, `close` after them, and `flush` at the end of the
// chunk.

namespace zipfvec {

/// Runs each step one step late, so that the kernel can fetch the next step's rows while it works.
class StepQueue {
 public:
  /// A step being put together.
  struct Draft {
    Step step;
    std::array<Example, kMaxExamples> examples;
    std::array<float*, kMaxShared> shared;
    std::array<float, kMaxShared> offsets;
    std::array<const float*, kMaxShared + 2 * kMaxExamples + 2> fresh;
    int fresh_count;

    void add(const Example& example) {
      examples[static_cast<std::size_t>(step.example_count++)] = example;
    }
    /// Adds an example for each context word from `from` up to `to`, while it has fewer than
    /// `most`. Returns the first word left out.
    int add_each(const Example& window, int from, int to, int most) {
      to = std::min(to, from + most - step.example_count);
      Example* example = examples.data() + step.example_count;
      step.example_count += to - from;
      for (; from < to; ++from) {
        *example++ = {window.context + from + (from >= window.gap ? 1 : 0), 1, 1, window.target,
                      window.target_offset};
      }
      return to;
    }
    /// Names a row that is probably not in the cache.
    void fetch(const float* row) { fresh[static_cast<std::size_t>(fresh_count++)] = row; }
  };

  StepQueue(const RowKernels& kernels, std::size_t columns, float unit = 0, std::size_t offsets = 0)
      : positions_(kernels, offsets, columns, unit), unit_(unit), hidden_(kMaxExamples, columns) {}
  StepQueue(const StepQueue&) = delete;
  StepQueue& operator=(const StepQueue&) = delete;
  ~StepQueue() = default;

  /// Starts a series of steps that share the settings of `model`.
  void begin(Step model, const PoolThread& thread) {
    thread_ = &thread;
    model.columns = static_cast<int>(hidden_.columns);
    model.hidden = hidden_.data;
    model.unit = unit_;
    dice_ = model.dice;
    for (Draft& draft : drafts_) {
      draft.step = model;
      draft.step.examples = draft.examples.data();
      draft.step.shared = draft.shared.data();
      draft.fresh_count = 0;
    }
    loss_ = 0;
  }

  Draft& draft() { return *open_; }
  [[nodiscard]] PositionWeights& positions() { return positions_; }
  [[nodiscard]] const PositionWeights& positions() const { return positions_; }

  void submit(float rate) {
    thread_->throw_if_cancelled();
    open_->step.rate = rate;
    open_->step.dice = dice_ += 64;  // Each lane takes one.
    Step& ready = waiting_->step;
    ready.upcoming = open_->fresh.data();
    ready.upcoming_count = open_->fresh_count;
    if (ready.example_count > 0) loss_ += positions_.run(ready);
    ready.example_count = waiting_->fresh_count = 0;
    std::swap(open_, waiting_);
  }

  /// Runs the last step, and returns the loss of the series.
  double finish() {
    submit(0);
    return loss_;
  }

 private:
  PositionWeights positions_;
  float unit_;
  std::uint32_t dice_ = 0;
  const PoolThread* thread_ = nullptr;
  Matrix hidden_;
  std::array<Draft, 2> drafts_{};
  Draft* open_ = drafts_.data();
  Draft* waiting_ = open_ + 1;
  double loss_ = 0;
};

}  // namespace zipfvec
