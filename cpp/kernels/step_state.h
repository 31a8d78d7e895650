#pragma once

#include "kernels/numbers.h"

namespace zipfvec {
namespace {

/// Vector i of example n's hidden row is at `i * kHiddenPitch + n`. A row that is scored against
/// many examples then finds theirs side by side.
constexpr int kHiddenPitch = kMaxExamples;

/// A step's examples meet their target or the examples before them, beside the shared rows.
constexpr int kMostMet = kMaxShared + kMaxExamples;

constexpr int overlaps_before(int example) { return example * (example - 1) / 2; }

/// What the passes of a step hand to one another.
template <class N>
struct StepState {
  explicit StepState(const Step& given)
      : step(given),
        width(ceil_divide(given.columns, N::kInVector)),
        has_targets(given.examples[0].target != nullptr),
        is_sequential(given.path_signs != nullptr),
        example_stride(is_sequential ? kMostMet : 1),
        row_stride(is_sequential ? 1 : kMaxExamples),
        scaler(rest_of_rate(), given.dice) {}

  /// From sums of products of rows.
  [[nodiscard]] ZIPFVEC_INLINE Floats scores(Floats sums) const {
    return N::kIsFixed ? sums * (step.unit * step.unit) : sums;
  }
  /// `N::times` of two rows gives their product divided by this.
  [[nodiscard]] ZIPFVEC_INLINE float range() const {
    return N::kIsFixed ? (kMostUnits + 1) * step.unit : 1;
  }
  /// What a pair's slope is multiplied by. The scaler applies the rest of the rate.
  [[nodiscard]] ZIPFVEC_INLINE float pace() const { return N::kIsFixed ? kSlopeShare : step.rate; }
  [[nodiscard]] ZIPFVEC_INLINE float rest_of_rate() const {
    return N::kIsFixed ? step.rate / kSlopeShare : 1;
  }

  /// A sum of rows cannot leave the 16-bit range while its weights add up to at most 1. Given what
  /// they add up to in each sum, this returns their factor, and has the scaler make up for it.
  ZIPFVEC_INLINE float fit_weights(Floats totals) {
    constexpr float kMostTotal = 0.99F;  // The weights are still to be rounded.
    const float most = largest_lane(totals);
    if (most <= kMostTotal) [[likely]]
      return 1;
    excess = most / kMostTotal;
    // Beyond 1, a row would move by more than its partners' size, which overshoots.
    const float rest = rest_of_rate() * excess;
    scaler = {rest < 1 ? rest : 1, step.dice};
    return 1 / excess;
  }

  /// A pair that the rows get wrong by more than this gives no gradient.
  [[nodiscard]] ZIPFVEC_INLINE Floats lowest_margin() const {
    return splat(step.hopeless_margin > 0 ? -step.hopeless_margin : -__builtin_inff());
  }

  const Step& step;
  const int width;
  const bool has_targets;
  const bool is_sequential;
  /// Between gradients. An example has its target's, and then the shared rows'. In sequence it has
  /// the shared rows', and then its g_m.g_n.
  const std::ptrdiff_t example_stride;
  const std::ptrdiff_t row_stride;
  Scaler<N> scaler;
  float excess = 1;  ///< What `fit_weights` divided the gradients by.
  /// Each example's product with its target, or in sequence with each example before it.
  Floats own_products[kMaxExamples * kMaxExamples / 2];
  alignas(64) float gradients[kMaxExamples * kMostMet];
};

/// The largest of the lanes' sums of `count` vectors, in some lane. Whole groups are overwritten.
ZIPFVEC_INLINE Floats largest_sums(Floats* values, int count) {
  Floats largest = {};
  for (int at = count; at % kLanes != 0; ++at) values[at] = Floats{};
  for (int at = 0; at < count; at += kLanes)
    largest = larger(largest, transposed_sums(values + at));
  return largest;
}

/// Multiplies `Rows` shared rows by the hidden rows of `Count` examples. Each product has its own
/// register, and there must be about eight for none to wait for its own last term.
template <int Rows, int Count, class N>
ZIPFVEC_INLINE void multiply_hidden(const StepState<N>& state, float* const* rows,
                                    int first_example, typename N::Sums* products) {
  const Floats* hidden = vectors(state.step.hidden) + first_example;
  ZIPFVEC_UNROLL
  for (int pair = 0; pair < Rows * Count; ++pair)
    products[pair] = N::products(*vectors(rows[pair / Count]), hidden[pair % Count]);
  _Pragma("GCC unroll 2") for (std::ptrdiff_t i = 1, width = state.width; i < width; ++i) {
    hidden = opaque(hidden + kHiddenPitch);
    Floats values[Rows];
    repeat<Rows>([&](int k) ZIPFVEC_INLINE_LAMBDA { values[k] = loaded(vectors(rows[k])[i]); });
    repeat<Count>([&](int n) ZIPFVEC_INLINE_LAMBDA {
      const Floats value = Rows > 1 ? loaded(hidden[n]) : hidden[n];
      repeat<Rows>([&](int k) ZIPFVEC_INLINE_LAMBDA {
        products[k * Count + n] += N::products(values[k], value);
      });
    });
  }
}

}  // namespace
}  // namespace zipfvec
