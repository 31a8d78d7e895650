#pragma once

#include "kernels/fetcher.h"
#include "kernels/held.h"
#include "kernels/step_state.h"

namespace zipfvec {
namespace {

/// Reads and updates the columns [column, column + Width) of a step's rows, counted in vectors.
/// Each pass is a function of its own, whose loops then keep all they need in registers.
template <int Width>
class StepBlock {
 public:
  ZIPFVEC_INLINE StepBlock(StepState& state, int column)
      : step_(state.step),
        state_(state),
        column_(column),
        hidden_(vectors(step_.hidden) + column_ * kHiddenPitch) {}

  ZIPFVEC_INLINE void gather() {
    step_.positions != nullptr ? gather_by_position() : gather_plain();
  }

  ZIPFVEC_INLINE void update() {
    for (int k = 0; k < step_.shared_count; ++k) shared_[k] = block(step_.shared[k]);
    step_.positions != nullptr ? update_by_position() : update_inputs();
    update_shared();
    if (state_.has_targets) update_targets();
  }

 private:
  using Row = Held<Width>;
  /// How many rows are updated at once.
  static constexpr int kRows = kRegisters < 32 ? 1 : Width <= 8 ? 3 : 2;

  [[nodiscard]] ZIPFVEC_INLINE Floats* block(float* row) const {
    return opaque(vectors(row) + column_);
  }
  [[nodiscard]] ZIPFVEC_INLINE static std::ptrdiff_t past_gap(const Example& example,
                                                              std::ptrdiff_t index) {
    return index + (index >= example.gap ? 1 : 0);
  }

  /// Forms each hidden row, and takes its own products while it is in registers.
  template <class Sum>
  ZIPFVEC_INLINE void gather(const Sum& sum_context) {
    Fetcher upcoming(step_, 0);
    Floats *product = state_.own_products, *copy = hidden_;
    const auto so_far = [&] { return column_ == 0 ? Floats{} : *product; };
    const Example* const end = step_.examples + step_.example_count;
    for (const Example* example = step_.examples; example != end; ++example, ++copy) {
      upcoming.fetch<Width>(column_);
      Row sum;
      sum_context(*example, sum);
      if (example->count > 1 && !step_.sum_context)
        sum.scale(1 / static_cast<float>(example->count));
      sum.template store<kHiddenPitch>(opaque(copy));
      if (state_.has_targets) {
        *product = sum.dot(block(example->target), so_far());
        ++product;
      } else if (state_.is_sequential) {
        for (const Floats* earlier = hidden_; earlier != copy; ++earlier, ++product)
          *product = sum.template dot<kHiddenPitch>(opaque(earlier), so_far());
      }
    }
    upcoming.fetch_rest<Width>(column_);
  }

  [[gnu::noinline]] void gather_plain() {
    gather([&](const Example& example, Row& sum) ZIPFVEC_INLINE_LAMBDA {
      sum.load(block(example.context[past_gap(example, 0)]));
      for (std::ptrdiff_t at = 1; at < example.count; ++at)
        sum.add(1, block(example.context[past_gap(example, at)]));
    });
  }

  [[gnu::noinline]] void gather_by_position() {
    gather([&](const Example& example, Row& sum) ZIPFVEC_INLINE_LAMBDA {
      sum = {};
      for (int at = 0; at < example.count; ++at) {
        const Floats* const row = block(example.context[past_gap(example, at)]);
        const Floats* const weights = block(step_.positions[at - example.gap]);
        ZIPFVEC_UNROLL
        for (int i = 0; i < Width; ++i) sum.at[i] += weights[i] * row[i];
      }
    });
  }

  /// Gives `apply` each example and the change of its hidden row.
  template <class Apply>
  ZIPFVEC_INLINE void for_changes(const Apply& apply) {
    Fetcher upcoming(step_, 1);
    const std::ptrdiff_t stride = state_.row_stride;
    Floats* const* const first = shared_ + (state_.has_targets ? 0 : 1);
    Floats* const* const end = shared_ + step_.shared_count;
    const std::ptrdiff_t count = step_.example_count, apart = state_.example_stride;
    // Backwards, since the rows that were gathered last are the likeliest to be in the cache still.
    in_groups<kRows>(step_.example_count, [&](auto rows, int done) ZIPFVEC_INLINE_LAMBDA {
      constexpr int kCount = rows.kValue;
      const std::ptrdiff_t n = count - done - kCount;
      const Example* const examples = step_.examples + n;
      const float* gradient = state_.gradients + n * apart;
      Row changes[kCount];
      repeat<kCount>([&](int r) ZIPFVEC_INLINE_LAMBDA {
        upcoming.fetch<Width>(column_);
        changes[r].load(gradient[r * apart],
                        state_.has_targets ? block(examples[r].target) : shared_[0]);
      });
      for (Floats* const* row = first; row != end; ++row) {
        gradient += stride;
        repeat<kCount>([&](int r)
                           ZIPFVEC_INLINE_LAMBDA { changes[r].add(gradient[r * apart], *row); });
      }
      repeat<kCount>([&](int r) ZIPFVEC_INLINE_LAMBDA {
        for (std::ptrdiff_t m = 0; state_.is_sequential && m < n + r; ++m)
          changes[r].template add<kHiddenPitch>(gradient[r * apart + 1 + m], opaque(hidden_ + m));
        // As in word2vec.c, each word of an averaged context takes the whole gradient.
        if (step_.sum_context) changes[r].scale(1 / static_cast<float>(examples[r].count));
        apply(examples[r], changes[r]);
      });
    });
    upcoming.fetch_rest<Width>(column_);
  }

  [[gnu::noinline]] void update_inputs() {
    for_changes([&](const Example& example, const Row& change) ZIPFVEC_INLINE_LAMBDA {
      float* const* const context = example.context + step_.update_shift;
      change.add_to(block(context[past_gap(example, 0)]));
      for (std::ptrdiff_t at = 1; at < example.count; ++at)
        change.add_to(block(context[past_gap(example, at)]));
    });
  }

  [[gnu::noinline]] void update_by_position() {
    const float rate = step_.position_rate;
    for_changes([&](const Example& example, const Row& change) ZIPFVEC_INLINE_LAMBDA {
      for (int at = 0; at < example.count; ++at) {
        float* const* const word = example.context + past_gap(example, at);
        Floats* const target = block(word[step_.update_shift]);
        Floats* const weights = block(step_.positions[at - example.gap]);
        if (rate == 0) {
          ZIPFVEC_UNROLL
          for (int i = 0; i < Width; ++i) target[i] += weights[i] * change.at[i];
          continue;
        }
        const Floats* const row = block(*word);
        ZIPFVEC_UNROLL
        for (int i = 0; i < Width; ++i) {
          const Floats weight = weights[i];
          weights[i] = weight + rate * row[i] * change.at[i];
          target[i] += weight * change.at[i];
        }
      }
    });
  }

  [[gnu::noinline]] void update_shared() {
    Fetcher upcoming(step_, 2);
    const Floats* const end = hidden_ + step_.example_count;
    const std::ptrdiff_t stride = state_.example_stride;
    const std::ptrdiff_t apart = state_.row_stride;
    const float* const first = state_.gradients + (state_.has_targets ? apart : 0);
    in_groups<kRows>(step_.shared_count, [&](auto rows, int k) ZIPFVEC_INLINE_LAMBDA {
      constexpr int kCount = rows.kValue;
      const float* gradient = first + k * apart;
      const Floats* source = opaque(hidden_);
      Row changes[kCount];
      repeat<kCount>([&](int r) ZIPFVEC_INLINE_LAMBDA {
        upcoming.fetch<Width>(column_);
        changes[r].template load<kHiddenPitch>(gradient[r * apart], source);
      });
      while ((source = opaque(source + 1)) != end) {
        gradient += stride;
        repeat<kCount>([&](int r) ZIPFVEC_INLINE_LAMBDA {
          changes[r].template add<kHiddenPitch>(gradient[r * apart], source);
        });
      }
      repeat<kCount>([&](int r) ZIPFVEC_INLINE_LAMBDA { changes[r].add_to(shared_[k + r]); });
    });
    upcoming.fetch_rest<Width>(column_);
  }

  // The examples of a skip-gram window follow one another, and share their target.
  [[gnu::noinline]] void update_targets() {
    const Example* const examples = step_.examples;
    for (std::ptrdiff_t n = 0, count = step_.example_count; n < count;) {
      float* const target = examples[n].target;
      Row row;
      row.load(block(target));
      do row.template add<kHiddenPitch>(state_.gradients[n], opaque(hidden_ + n));
      while (++n < count && examples[n].target == target);
      row.store(block(target));
    }
  }

  const Step& step_;
  StepState& state_;
  const std::ptrdiff_t column_;
  Floats* const hidden_;
  Floats* shared_[kMaxShared];
};

}  // namespace
}  // namespace zipfvec
