#pragma once

#include "kernels/sigmoid.h"
#include "kernels/step_state.h"

// Examples against their targets and the noise that they share. Each example has a lane.

namespace zipfvec {
namespace {

/// Writes each shared row's scores with `Count` examples, as one vector.
template <int Count, class N>
[[gnu::noinline]] void score_noise(const StepState<N>& state, int first_example, float* scores) {
  for (int k = 0; k < state.step.shared_count; ++k, scores += kMaxExamples) {
    typename N::Sums products[kLanes] = {};
    multiply_hidden<1, Count>(state, state.step.shared + k, first_example, products);
    *vectors(scores) = state.scores(N::sums(transposed_sums(products)));
  }
}

// Tells rows apart in a lane, unless they lie a multiple of 256 GB apart.
ZIPFVEC_INLINE int tag(const float* row) {
  return static_cast<int>(reinterpret_cast<std::size_t>(row) >> 6);
}

/// Turns the gradients into 16-bit weights. Those of the noise are negative.
template <class N>
ZIPFVEC_INLINE void make_weights(StepState<N>& state, float* noise) {
  const int examples = state.step.example_count, rows = state.step.shared_count;
  Floats of_rows[kMaxShared], largest = {};
  for (int first = 0; first < examples; first += kLanes) {
    Floats of_examples = state.has_targets ? *vectors(state.gradients + first) : Floats{};
    for (int k = 0; k < rows; ++k) {
      const Floats pairs = *vectors(noise + k * kMaxExamples + first);
      of_examples -= pairs;
      of_rows[k] = (first > 0 ? of_rows[k] : Floats{}) - pairs;
    }
    largest = larger(largest, of_examples);
  }
  const float factor = state.fit_weights(larger(largest, largest_sums(of_rows, rows)));
  for (float* row = state.gradients; row != noise + rows * kMaxExamples; row += kMaxExamples) {
    for (int first = 0; first < examples; first += kLanes)
      *vectors(row + first) = N::weights(*vectors(row + first), factor);
  }
}

/// Returns the loss.
template <class N>
[[gnu::noinline]] float find_gradients_at_once(StepState<N>& state) {
  const Step& step = state.step;
  const bool has_offsets = step.shared_offsets != nullptr;
  const bool skips_own = state.has_targets && step.skip_own_target;
  alignas(64) int tags[kMaxExamples] = {};
  alignas(64) float offsets[kMaxExamples] = {};
  for (int n = 0; skips_own && n < step.example_count; ++n) tags[n] = tag(step.examples[n].target);
  for (int n = 0; has_offsets && n < step.example_count; ++n)
    offsets[n] = step.examples[n].target_offset;

  const Floats zero = {}, floor = state.lowest_margin(), pace = splat(state.pace());
  const Floats settled = splat(kSigmoidRange);  // A margin that gives no loss and no gradient.
  LogisticLoss loss;
  const auto slope = [&](Floats margin, Floats head_start) ZIPFVEC_INLINE_LAMBDA {
    if (!has_offsets) return loss.add(margin, floor);
    // An offset is not the rows' fault.
    return loss.add(margin + head_start, head_start < zero ? floor + head_start : floor);
  };
  float* const noise = state.gradients + (state.has_targets ? kMaxExamples : 0);
  for (int first = 0; first < step.example_count; first += kLanes) {
    with_constant<kLanes>(smaller(kLanes, step.example_count - first), [&](auto count) {
      score_noise<count.kValue>(state, first, noise + first);
    });
  }
  for (int first = 0; first < step.example_count; first += kLanes) {
    const Ints is_example = lane_numbers(EveryLane{}) < step.example_count - first;
    if (state.has_targets) {
      for (int n = step.example_count; n < first + kLanes; ++n) state.own_products[n] = zero;
      const Floats scores = state.scores(transposed_sums(state.own_products + first));
      *vectors(state.gradients + first) =
          pace * slope(is_example ? scores : settled, *vectors(offsets + first));
    }
    const Ints own = *reinterpret_cast<const Ints*>(tags + first);
    for (int k = 0; k < step.shared_count; ++k) {
      Floats& pairs = *vectors(noise + k * kMaxExamples + first);
      const Ints counts = skips_own ? is_example & (own != tag(step.shared[k])) : is_example;
      const Floats head_start = has_offsets ? splat(-step.shared_offsets[k]) : zero;
      pairs = -pace * slope(counts ? -pairs : settled, counts ? head_start : zero);
    }
  }
  if constexpr (N::kIsFixed) make_weights(state, noise);
  return loss.total();
}

}  // namespace
}  // namespace zipfvec
