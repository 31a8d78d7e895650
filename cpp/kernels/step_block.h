#pragma once

#include "kernels/fetcher.h"
#include "kernels/held.h"
#include "kernels/step_state.h"

namespace zipfvec {
namespace {

/// Reads and updates the columns [column, column + Width) of a step's rows, counted in vectors.
/// Each pass is a function of its own, whose loops then keep all they need in registers.
template <class N, int Width>
class StepBlock {
 public:
  ZIPFVEC_INLINE StepBlock(StepState<N>& state, int column)
      : step_(state.step),
        state_(state),
        column_(column),
        hidden_(vectors(step_.hidden) + column_ * kHiddenPitch) {}

  ZIPFVEC_INLINE void gather() {
    if (step_.positions != nullptr) return gather_by_position();
    step_.recency != nullptr ? gather_by_recency() : gather_plain();
  }

  ZIPFVEC_INLINE void update() {
    for (int k = 0; k < step_.shared_count; ++k) shared_[k] = block(step_.shared[k]);
    step_.positions != nullptr ? update_by_position() : update_inputs();
    update_shared();
    if (state_.has_targets) update_targets();
    if constexpr (!N::kIsFixed) {
      if (step_.decay > 0 && (state_.has_targets || state_.is_sequential)) shrink();
    }
  }

 private:
  using Row = Held<N, Width>;
  /// How many rows are updated at once. Steps mostly have 16 examples, and noise in fives.
  static constexpr int kRows = kRegisters < 32              ? 1
                               : Width <= 4                 ? 4
                               : Width <= 8 && !N::kIsFixed ? 3
                                                            : 2;
  static constexpr int kSharedRows = kRows == 4 ? 5 : kRows;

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
      sum.template store<kHiddenPitch>(opaque(copy));
      if (state_.has_targets) {
        *product = so_far() + sum.dot(block(example->target));
        ++product;
      } else if (state_.is_sequential) {
        for (const Floats* earlier = hidden_; earlier != copy; ++earlier, ++product)
          *product = so_far() + sum.template dot<kHiddenPitch>(opaque(earlier));
      }
    }
    upcoming.fetch_rest<Width>(column_);
  }

  [[gnu::noinline]] void gather_plain() {
    gather([&](const Example& example, Row& sum) ZIPFVEC_INLINE_LAMBDA {
      const auto row = [&](std::ptrdiff_t at) {
        return block(example.context[past_gap(example, at)]);
      };
      if (example.count == 1 || step_.sum_context) {
        sum.load(row(0));
        for (std::ptrdiff_t at = 1; at < example.count; ++at) sum.add(row(at));
        return;
      }
      const Floats share = N::weight(1 / static_cast<float>(example.count));
      sum.load(share, row(0));
      for (std::ptrdiff_t at = 1; at < example.count; ++at) sum.add(share, row(at));
    });
  }

  [[gnu::noinline]] void gather_by_position() {
    gather([&](const Example& example, Row& sum) ZIPFVEC_INLINE_LAMBDA {
      sum = {};
      for (int at = 0; at < example.count; ++at) {
        const Floats* const row = block(example.context[past_gap(example, at)]);
        const Floats* const weights = block(step_.positions[at - example.gap]);
        sum.set([&](int i) ZIPFVEC_INLINE_LAMBDA {
          return N::plus(sum[i], N::times(weights[i], row[i]));
        });
      }
      if (!step_.sum_context) sum.multiply(state_.range() / static_cast<float>(example.count));
    });
  }

  [[gnu::noinline]] void gather_by_recency() {
    gather([&](const Example& example, Row& sum) ZIPFVEC_INLINE_LAMBDA {
      const float* const weights = step_.recency - example.gap;
      float total = 0;
      for (int at = 0; at < example.count; ++at) total += weights[at];
      const float scale = step_.sum_context ? 1 : 1 / total;
      sum = {};
      for (int at = 0; at < example.count; ++at)
        sum.add(N::weight(scale * weights[at]), block(example.context[past_gap(example, at)]));
    });
  }

  /// Gives `apply` each example and the change of its hidden row, which is still to be scaled.
  template <int Rows, class Apply>
  ZIPFVEC_INLINE void for_changes(const Apply& apply) {
    Fetcher upcoming(step_, 1);
    const std::ptrdiff_t stride = state_.row_stride;
    Floats* const* const first = shared_ + (state_.has_targets ? 0 : 1);
    Floats* const* const end = shared_ + step_.shared_count;
    const std::ptrdiff_t count = step_.example_count, apart = state_.example_stride;
    // Backwards, since the rows that were gathered last are the likeliest to be in the cache still.
    in_groups<Rows>(step_.example_count, [&](auto rows, int done) ZIPFVEC_INLINE_LAMBDA {
      constexpr int kCount = rows.kValue;
      const std::ptrdiff_t n = count - done - kCount;
      const Example* const examples = step_.examples + n;
      const float* gradient = state_.gradients + n * apart;
      Row changes[kCount];
      repeat<kCount>([&](int r) ZIPFVEC_INLINE_LAMBDA {
        upcoming.fetch<Width>(column_);
        changes[r].load(N::weight_at(gradient + r * apart),
                        state_.has_targets ? block(examples[r].target) : shared_[0]);
      });
      for (Floats* const* row = first; row != end; ++row) {
        gradient += stride;
        repeat<kCount>([&](int r) ZIPFVEC_INLINE_LAMBDA {
          changes[r].add(N::weight_at(gradient + r * apart), *row);
        });
      }
      repeat<kCount>([&](int r) ZIPFVEC_INLINE_LAMBDA {
        for (std::ptrdiff_t m = 0; state_.is_sequential && m < n + r; ++m)
          changes[r].template add<kHiddenPitch>(N::weight_at(gradient + r * apart + 1 + m),
                                                opaque(hidden_ + m));
        // As in word2vec.c, each word of an averaged context takes the whole gradient.
        if (!N::kIsFixed && step_.sum_context)
          changes[r].multiply(1 / static_cast<float>(examples[r].count));
        apply(examples[r], changes[r]);
      });
    });
    upcoming.fetch_rest<Width>(column_);
  }

  [[gnu::noinline]] void update_inputs() {
    for_changes<kRows>([&](const Example& example, Row& change) ZIPFVEC_INLINE_LAMBDA {
      float* const* const context = example.context + step_.update_shift;
      if (step_.recency != nullptr) [[unlikely]] {
        for (int at = 0; at < example.count; ++at)
          change.add_to(N::weight(step_.recency[at - example.gap]), state_.scaler,
                        block(context[past_gap(example, at)]));
        return;
      }
      change.scale(state_.scaler);
      change.add_to(block(context[past_gap(example, 0)]));
      for (std::ptrdiff_t at = 1; at < example.count; ++at)
        change.add_to(block(context[past_gap(example, at)]));
    });
  }

  [[gnu::noinline]] void update_by_position() {
    const Scaler<N> scaler(state_.rest_of_rate(), step_.dice);
    for_changes<smaller(kRows, 2)>([&](const Example& example, Row& change) ZIPFVEC_INLINE_LAMBDA {
      if constexpr (N::kIsFixed) change.multiply(state_.range() * state_.excess);
      for (int at = 0; at < example.count; ++at) {
        float* const* const word = example.context + past_gap(example, at);
        if (step_.position_changes != nullptr) {
          const Floats* const row = block(*word);
          Floats* const sums = block(step_.position_changes[at - example.gap]);
          ZIPFVEC_UNROLL
          for (int i = 0; i < Width; ++i) sums[i] = N::plus(sums[i], N::times(row[i], change[i]));
        }
        Floats* const row = block(word[step_.update_shift]);
        const Floats* const weights = block(step_.positions[at - example.gap]);
        ZIPFVEC_UNROLL
        for (int i = 0; i < Width; ++i)
          row[i] = N::plus(row[i], scaler(N::times(weights[i], change[i])));
      }
    });
  }

  [[gnu::noinline]] void update_shared() {
    Fetcher upcoming(step_, 2);
    const Floats* const end = hidden_ + step_.example_count;
    const std::ptrdiff_t stride = state_.example_stride;
    const std::ptrdiff_t apart = state_.row_stride;
    const float* const first = state_.gradients + (state_.has_targets ? apart : 0);
    in_groups<kSharedRows>(step_.shared_count, [&](auto rows, int k) ZIPFVEC_INLINE_LAMBDA {
      constexpr int kCount = rows.kValue;
      const float* gradient = first + k * apart;
      const Floats* source = opaque(hidden_);
      Row changes[kCount];
      repeat<kCount>([&](int r) ZIPFVEC_INLINE_LAMBDA {
        upcoming.fetch<Width>(column_);
        changes[r].template load<kHiddenPitch>(N::weight_at(gradient + r * apart), source);
      });
      while ((source = opaque(source + 1)) != end) {
        gradient += stride;
        repeat<kCount>([&](int r) ZIPFVEC_INLINE_LAMBDA {
          changes[r].template add<kHiddenPitch>(N::weight_at(gradient + r * apart), source);
        });
      }
      repeat<kCount>([&](int r) ZIPFVEC_INLINE_LAMBDA {
        changes[r].scale(state_.scaler);
        changes[r].add_to(shared_[k + r]);
      });
    });
    upcoming.fetch_rest<Width>(column_);
  }

  // The examples of a skip-gram window follow one another, and share their target.
  [[gnu::noinline]] void update_targets() {
    // So that the weights of a 16-bit sum add up to at most 1.
    constexpr int kLongestRun = N::kIsFixed ? static_cast<int>(1 / kSlopeShare) : kMaxExamples;
    const Example* const examples = step_.examples;
    for (int n = 0, count = step_.example_count; n < count;) {
      float* const target = examples[n].target;
      const int end = smaller(n + kLongestRun, count);
      Row change;
      change.template load<kHiddenPitch>(N::weight_at(state_.gradients + n), opaque(hidden_ + n));
      while (++n < end && examples[n].target == target)
        change.template add<kHiddenPitch>(N::weight_at(state_.gradients + n), opaque(hidden_ + n));
      change.scale(state_.scaler);
      change.add_to(block(target));
    }
  }

  [[gnu::noinline]] void shrink() {
    const auto scale = [&](float* row, float weight) ZIPFVEC_INLINE_LAMBDA {
      Row kept;
      kept.load(splat(1 - weight * step_.rate * step_.decay), block(row));
      kept.store(block(row));
    };
    for (int n = 0; n < step_.example_count; ++n) {
      const Example& example = step_.examples[n];
      if (state_.has_targets) scale(example.target, 1);
      for (int at = 0; at < example.count; ++at) {
        scale(example.context[past_gap(example, at) + step_.update_shift],
              step_.recency != nullptr ? step_.recency[at - example.gap] : 1);
      }
    }
  }

  const Step& step_;
  StepState<N>& state_;
  const std::ptrdiff_t column_;
  Floats* const hidden_;
  Floats* shared_[kMaxShared];
};

}  // namespace
}  // namespace zipfvec
