#pragma once

#include "kernels/kernels.h"
#include "kernels/sigmoid.h"
#include "kernels/simd.h"

// A pair of a hidden vector h and an output row o, with sign s, has the margin
// z = s (h.o + offset) and the loss -log sigmoid(z). With g = rate s sigmoid(-z), descent is
// h += g o and o += g h. A step holds enough pairs to make that three small matrix products.

namespace zipfvec {
namespace {

class StepKernel {
 public:
  explicit StepKernel(const Step& step)
      : step_(step),
        examples_(step.example_count),
        shared_(step.shared_count),
        width_(ceil_divide(step.columns, kLanes)),
        has_targets_(step.examples[0].target != nullptr),
        pairs_(examples_ * (shared_ + (has_targets_ ? 1 : 0))),
        upcoming_(step.upcoming),
        upcoming_end_(step.upcoming + step.upcoming_count) {}

  float run() {
    label_pairs();
    for_blocks<kBlock>(width_, [&](auto size, int column) { gather<size.kValue>(column); });
    for_blocks<kTile>(shared_, [&](auto size, int first) { score_shared<size.kValue>(first); });
    const float loss = find_gradients();
    for_blocks<kBlock>(width_, [&](auto size, int column) { update<size.kValue>(column); });
    while (upcoming_ != upcoming_end_) prefetch();
    return loss;
  }

 private:
  // Both fit the 16 registers of SSE and AVX2.
  static constexpr int kBlock = 13;  // Vectors of one row held at once.
  static constexpr int kTile = 6;    // Shared rows scored at once, against two examples.
  static constexpr int kMaxPairs = kMaxExamples * (kMaxShared + 1) + kLanes;

  [[nodiscard]] Floats* hidden(int example) const {
    return vectors(step_.hidden) + example * width_;
  }
  [[nodiscard]] int target_pair(int example) const { return examples_ * shared_ + example; }
  [[nodiscard]] static float* context_row(const Example& example, std::ptrdiff_t shift, int index) {
    return example.context[shift + index + (index >= example.gap ? 1 : 0)];
  }

  [[nodiscard]] static Floats* block(float* row, int column) {
    return opaque(vectors(row) + column);
  }

  // One row at a time, spread over the arithmetic: a burst would fill the miss buffers and stall.
  ZIPFVEC_INLINE void prefetch() {
    if (upcoming_ == upcoming_end_) return;
    const float* const row = *upcoming_++;
    for (int column = 0; column < step_.columns; column += kLineFloats)
      __builtin_prefetch(row + column);
  }

  // Tells rows apart in a lane, unless they lie a multiple of 256 GB apart.
  static int tag(const float* row) {
    return static_cast<int>(reinterpret_cast<std::size_t>(row) >> 6);
  }

  void label_pairs() {
    const int examples = examples_, shared = shared_;
    const bool skips = has_targets_ && step_.skip_own_target;
    Ints tags[kMaxShared / kLanes] = {};
    for (int k = 0; skips && k < shared; ++k) tags[k / kLanes][k % kLanes] = tag(step_.shared[k]);
    // Whole vectors are written, and the excess is overwritten by the next example.
    for (int n = 0; n < examples; ++n) {
      const int own = skips ? tag(step_.examples[n].target) : -1;
      for (int k = 0; k < shared; k += kLanes) {
        unaligned(signs_ + n * shared + k) =
            tags[k / kLanes] == own ? Floats{} : unaligned(step_.shared_signs + k);
        if (step_.shared_offsets != nullptr)
          unaligned(offsets_ + n * shared + k) = unaligned(step_.shared_offsets + k);
      }
    }
    for (int n = 0; has_targets_ && n < examples; ++n) {
      signs_[target_pair(n)] = 1;
      offsets_[target_pair(n)] = step_.examples[n].target_offset;
    }
    unaligned(signs_ + pairs_) = unaligned(offsets_ + pairs_) = Floats{};
    for (int pair = pairs_; pair % kLanes != 0; ++pair) products_[pair] = Floats{};
  }

  /// Forms the hidden vectors, and scores each against its target while it is in registers.
  template <int Width>
  [[gnu::noinline]] void gather(int column) {
    for (int n = 0; n < examples_; ++n) {
      const Example example = step_.examples[n];
      Floats sum[Width];
      const Floats* row = block(context_row(example, 0, 0), column);
      ZIPFVEC_UNROLL
      for (int i = 0; i < Width; ++i) sum[i] = row[i];
      if (example.count > 1) {
        for (int index = 1; index < example.count; ++index) {
          row = block(context_row(example, 0, index), column);
          ZIPFVEC_UNROLL
          for (int i = 0; i < Width; ++i) sum[i] += row[i];
        }
        const float scale = step_.sum_context ? 1 : 1 / static_cast<float>(example.count);
        ZIPFVEC_UNROLL
        for (int i = 0; i < Width; ++i) sum[i] *= scale;
      }
      Floats* const out = opaque(hidden(n) + column);
      ZIPFVEC_UNROLL
      for (int i = 0; i < Width; ++i) out[i] = sum[i];
      if (!has_targets_) continue;
      const Floats* const target = block(example.target, column);
      Floats halves[2] = {column == 0 ? Floats{} : products_[target_pair(n)], {}};
      ZIPFVEC_UNROLL
      for (int i = 0; i < Width; ++i) halves[i % 2] += sum[i] * target[i];
      products_[target_pair(n)] = halves[0] + halves[1];
    }
  }

  template <int Tile>
  [[gnu::noinline]] void score_shared(int first) {
    int n = 0;
    for (; n + 2 <= examples_; n += 2) score_tile<2, Tile>(n, first);
    if (n < examples_) score_tile<1, Tile>(n, first);
  }

  template <int Rows, int Tile>
  ZIPFVEC_INLINE void score_tile(int example, int first) {
    prefetch();
    const Floats* const left[2] = {hidden(example), hidden(example + Rows - 1)};
    const Floats* right[Tile];
    ZIPFVEC_UNROLL
    for (int k = 0; k < Tile; ++k) right[k] = vectors(step_.shared[first + k]);
    Floats sums[Rows * Tile] = {};
    for (std::ptrdiff_t i = 0, width = width_; i < width; ++i) {
      ZIPFVEC_UNROLL
      for (int k = 0; k < Tile; ++k) {
        const Floats output = loaded(right[k][i]);
        ZIPFVEC_UNROLL
        for (int n = 0; n < Rows; ++n) sums[k * Rows + n] += left[n][i] * output;
      }
    }
    Floats* const out = products_ + example * shared_ + first;
    const std::ptrdiff_t stride = shared_;
    ZIPFVEC_UNROLL
    for (int pair = 0; pair < Rows * Tile; ++pair)
      out[pair % Rows * stride + pair / Rows] = sums[pair];
  }

  float find_gradients() {
    const Floats zero = {}, one = splat(1), range = splat(kSigmoidRange), rate = splat(step_.rate);
    const bool has_offsets = step_.shared_offsets != nullptr;
    LogSum log_likelihood;
    Floats beyond_table = zero;
    for (int pair = 0, pairs = pairs_; pair < pairs; pair += kLanes) {
      Floats score = transposed_sums(products_ + pair);
      if (has_offsets) score += *vectors(offsets_ + pair);
      const Floats sign = *vectors(signs_ + pair);
      const Floats margin = sign * score;
      const Floats tail = margin < range && sign != zero ? sigmoid_tail(margin) : zero;
      *vectors(gradients_ + pair) = rate * sign * (margin < zero ? one - tail : tail);
      log_likelihood.add(margin < zero ? tail : one - tail);
      beyond_table += margin >= -range ? zero : margin + range;  // Keeps a NaN.
    }
    return -log_likelihood.total() - sum_lanes(beyond_table);
  }

  template <int Width>
  ZIPFVEC_INLINE static void add_scaled(Floats (&sum)[Width], float scale, const Floats* row) {
    ZIPFVEC_UNROLL
    for (int i = 0; i < Width; ++i) sum[i] += scale * row[i];
  }

  template <int Width>
  ZIPFVEC_INLINE static void add_to(Floats* row, const Floats (&sum)[Width]) {
    ZIPFVEC_UNROLL
    for (int i = 0; i < Width; ++i) row[i] += sum[i];
  }

  template <int Width>
  [[gnu::noinline]] void update(int column) {
    const int examples = examples_, shared = shared_;
    float* const* const shared_rows = step_.shared;
    for (int n = 0; n < examples; ++n) {
      prefetch();
      const Example example = step_.examples[n];
      Floats change[Width] = {};
      if (has_targets_)
        add_scaled(change, gradients_[target_pair(n)], block(example.target, column));
      const float* const gradients = gradients_ + n * shared;
      for (int k = 0; k < shared; ++k)
        add_scaled(change, gradients[k], block(shared_rows[k], column));
      // As in word2vec.c, each word of an averaged context takes the whole gradient.
      if (step_.sum_context) {
        ZIPFVEC_UNROLL
        for (int i = 0; i < Width; ++i) change[i] *= 1 / static_cast<float>(example.count);
      }
      const std::ptrdiff_t shift = step_.update_shift;
      for (int index = 0; index < example.count; ++index)
        add_to(block(context_row(example, shift, index), column), change);
    }
    const Floats* const first_hidden = hidden(0) + column;
    const std::ptrdiff_t width = width_;
    for (int k = 0; k < shared; ++k) {
      prefetch();
      Floats change[Width] = {};
      for (int n = 0; n < examples; ++n)
        add_scaled(change, gradients_[n * shared + k], opaque(first_hidden + n * width));
      add_to(block(shared_rows[k], column), change);
    }
    for (int n = 0; has_targets_ && n < examples; ++n) {
      const float gradient = gradients_[target_pair(n)];
      Floats* const target = block(step_.examples[n].target, column);
      const Floats* const source = opaque(first_hidden + n * width);
      ZIPFVEC_UNROLL
      for (int i = 0; i < Width; ++i) target[i] += gradient * source[i];
    }
  }

  const Step step_;
  const int examples_;
  const int shared_;
  const int width_;
  const bool has_targets_;
  const int pairs_;
  const float* const* upcoming_;
  const float* const* const upcoming_end_;
  // One entry a pair: each example's shared rows in turn, then the targets.
  Floats products_[kMaxPairs];
  alignas(64) float signs_[kMaxPairs];
  alignas(64) float offsets_[kMaxPairs];
  alignas(64) float gradients_[kMaxPairs];
};

inline float step(const Step& step) { return StepKernel(step).run(); }

}  // namespace
}  // namespace zipfvec
