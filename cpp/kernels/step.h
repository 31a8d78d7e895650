#pragma once

#include "kernels/in_turn.h"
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
        in_turn_(step.in_turn && examples_ > 1),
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
  static constexpr int kBlock = 13;                   // Vectors of one row held at once.
  static constexpr int kTile = 6;                     // Shared rows scored at once.
  static constexpr int kScoredRows = kRegisters / 8;  // The examples that they are scored against.
  /// How many rows of this width can be updated at once.
  static constexpr int rows_held(int width) {
    return smaller(4, kRegisters < 32 ? 1 : (kRegisters - 2) / (width + 1));
  }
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
        store_unaligned(signs_ + n * shared + k, tags[k / kLanes] == own
                                                     ? Floats{}
                                                     : load_unaligned(step_.shared_signs + k));
        if (step_.shared_offsets != nullptr)
          store_unaligned(offsets_ + n * shared + k, load_unaligned(step_.shared_offsets + k));
      }
    }
    for (int n = 0; has_targets_ && n < examples; ++n) {
      signs_[target_pair(n)] = 1;
      offsets_[target_pair(n)] = step_.examples[n].target_offset;
    }
    store_unaligned(signs_ + pairs_, Floats{});
    store_unaligned(offsets_ + pairs_, Floats{});
    for (int pair = pairs_; pair % kLanes != 0; ++pair) products_[pair] = Floats{};
  }

  template <int Width>
  ZIPFVEC_INLINE void sum_context(const Example& example, int column, Floats (&sum)[Width]) const {
    if (step_.positions != nullptr) {
      ZIPFVEC_UNROLL
      for (int i = 0; i < Width; ++i) sum[i] = Floats{};
      for (int index = 0; index < example.count; ++index) {
        const Floats* const row = block(context_row(example, 0, index), column);
        const Floats* const weights = block(step_.positions[index - example.gap], column);
        ZIPFVEC_UNROLL
        for (int i = 0; i < Width; ++i) sum[i] += weights[i] * row[i];
      }
      return;
    }
    const Floats* row = block(context_row(example, 0, 0), column);
    ZIPFVEC_UNROLL
    for (int i = 0; i < Width; ++i) sum[i] = row[i];
    for (int index = 1; index < example.count; ++index) {
      row = block(context_row(example, 0, index), column);
      ZIPFVEC_UNROLL
      for (int i = 0; i < Width; ++i) sum[i] += row[i];
    }
  }

  /// Forms the hidden vectors, and scores each against its target while it is in registers.
  template <int Width>
  [[gnu::noinline]] void gather(int column) {
    for (int n = 0; n < examples_; ++n) {
      const Example example = step_.examples[n];
      Floats sum[Width];
      sum_context(example, column, sum);
      if (example.count > 1) {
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
    in_groups<kScoredRows>(examples_,
                           [&](auto rows, int n) { score_tile<rows.kValue, Tile>(n, first); });
  }

  template <int Rows, int Tile>
  ZIPFVEC_INLINE void score_tile(int example, int first) {
    prefetch();
    const Floats* left[Rows];
    ZIPFVEC_UNROLL
    for (int n = 0; n < Rows; ++n) left[n] = hidden(example + n);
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
    const Floats floor =
        splat(step_.hopeless_margin > 0 ? -step_.hopeless_margin : -__builtin_inff());
    // Two short loops overlap their rounds better than one long one.
    for (int pair = 0, pairs = pairs_; pair < pairs; pair += kLanes)
      *vectors(gradients_ + pair) = transposed_sums(products_ + pair);
    if (in_turn_) return turns_.find_gradients(step_, width_, floor, gradients_);
    const Floats zero = {}, rate = splat(step_.rate);
    const bool has_offsets = step_.shared_offsets != nullptr;
    LogisticLoss loss;
    for (int pair = 0, pairs = pairs_; pair < pairs; pair += kLanes) {
      const Floats sign = *vectors(signs_ + pair);
      Floats margin = sign * *vectors(gradients_ + pair), lowest = floor;
      if (has_offsets) {
        const Floats head_start = sign * *vectors(offsets_ + pair);
        margin += head_start;
        lowest += head_start < zero ? head_start : zero;  // An offset is not the rows' fault.
      }
      *vectors(gradients_ + pair) = rate * loss.add(sign, margin, lowest);
    }
    return loss.total();
  }

  /// Adds `row` to each of the sums, scaled by weights that lie `stride` apart.
  template <int Rows, int Width>
  ZIPFVEC_INLINE static void add_scaled(Floats (&sums)[Rows][Width], const float* weights,
                                        std::ptrdiff_t stride, const Floats* row) {
    ZIPFVEC_UNROLL
    for (int i = 0; i < Width; ++i) {
      const Floats value = Rows > 1 ? loaded(row[i]) : row[i];
      ZIPFVEC_UNROLL
      for (int r = 0; r < Rows; ++r) sums[r][i] += weights[r * stride] * value;
    }
  }

  template <int Width>
  ZIPFVEC_INLINE static void add_to(Floats* row, const Floats (&sum)[Width]) {
    ZIPFVEC_UNROLL
    for (int i = 0; i < Width; ++i) row[i] += sum[i];
  }

  template <int Width>
  ZIPFVEC_INLINE void add_to_context(const Example& example, int column,
                                     const Floats (&change)[Width]) const {
    const std::ptrdiff_t shift = step_.update_shift;
    if (step_.positions == nullptr) {
      for (int index = 0; index < example.count; ++index)
        add_to(block(context_row(example, shift, index), column), change);
    } else {
      Floats copy[Width];
      ZIPFVEC_UNROLL
      for (int i = 0; i < Width; ++i) copy[i] = change[i];
      add_by_position<Width>(example, column, copy);
    }
  }

  template <int Width>
  [[gnu::noinline]] void add_by_position(Example example, int column,
                                         const Floats* __restrict change) const {
    const float rate = step_.position_rate;
    for (int index = 0; index < example.count; ++index) {
      Floats* const target = block(context_row(example, step_.update_shift, index), column);
      Floats* const weights = block(step_.positions[index - example.gap], column);
      if (rate == 0) {
        ZIPFVEC_UNROLL
        for (int i = 0; i < Width; ++i) target[i] += weights[i] * change[i];
        continue;
      }
      const Floats* const row = block(context_row(example, 0, index), column);
      ZIPFVEC_UNROLL
      for (int i = 0; i < Width; ++i) {
        const Floats weight = weights[i];
        weights[i] = weight + rate * row[i] * change[i];
        target[i] += weight * change[i];
      }
    }
  }

  template <int Rows, int Width>
  ZIPFVEC_INLINE void update_inputs(int first, int column) {
    Floats changes[Rows][Width] = {};
    ZIPFVEC_UNROLL
    for (int r = 0; r < Rows; ++r) {
      prefetch();
      if (!has_targets_) continue;
      const float gradient = gradients_[target_pair(first + r)];
      const Floats* const target = block(step_.examples[first + r].target, column);
      ZIPFVEC_UNROLL
      for (int i = 0; i < Width; ++i) changes[r][i] = gradient * target[i];
    }
    const int shared = shared_;
    for (int k = 0; k < shared; ++k)
      add_scaled(changes, gradients_ + first * shared + k, shared, block(step_.shared[k], column));
    for (int m = 0; in_turn_ && m < first + Rows - 1; ++m) {
      float overlaps[Rows];
      ZIPFVEC_UNROLL
      for (int r = 0; r < Rows; ++r)
        overlaps[r] = m < first + r ? turns_.overlaps(first + r)[m] : 0;
      add_scaled(changes, overlaps, 1, opaque(hidden(m) + column));
    }
    ZIPFVEC_UNROLL
    for (int r = 0; r < Rows; ++r) {
      const Example example = step_.examples[first + r];
      // As in word2vec.c, each word of an averaged context takes the whole gradient.
      if (step_.sum_context) {
        ZIPFVEC_UNROLL
        for (int i = 0; i < Width; ++i) changes[r][i] *= 1 / static_cast<float>(example.count);
      }
      add_to_context(example, column, changes[r]);
    }
  }

  template <int Rows, int Width>
  ZIPFVEC_INLINE void update_shared(int first, int column) {
    Floats changes[Rows][Width] = {};
    ZIPFVEC_UNROLL
    for (int r = 0; r < Rows; ++r) prefetch();
    const std::ptrdiff_t shared = shared_, width = width_;
    const float* gradients = gradients_ + first;
    const Floats* source = hidden(0) + column;
    for (int n = examples_; n > 0; --n, gradients += shared, source += width)
      add_scaled(changes, gradients, 1, opaque(source));
    ZIPFVEC_UNROLL
    for (int r = 0; r < Rows; ++r) add_to(block(step_.shared[first + r], column), changes[r]);
  }

  template <int Width>
  ZIPFVEC_INLINE void update_targets(int column) {
    const Example* const examples = step_.examples;
    const float* const gradients = gradients_ + target_pair(0);
    const Floats* source = hidden(0) + column;
    // The examples of a skip-gram window follow one another, and share their target.
    for (int n = 0, count = examples_, width = width_; n < count;) {
      float* const target = examples[n].target;
      Floats change[1][Width] = {};
      for (; n < count && examples[n].target == target; ++n, source += width)
        add_scaled(change, gradients + n, 0, opaque(source));
      add_to(block(target, column), change[0]);
    }
  }

  template <int Width>
  [[gnu::noinline]] void update(int column) {
    constexpr int kRows = rows_held(Width);
    in_groups<kRows>(examples_,
                     [&](auto rows, int n) { update_inputs<rows.kValue, Width>(n, column); });
    in_groups<kRows>(shared_,
                     [&](auto rows, int k) { update_shared<rows.kValue, Width>(k, column); });
    if (has_targets_) update_targets<Width>(column);
  }

  const Step step_;
  const int examples_;
  const int shared_;
  const int width_;
  const bool has_targets_;
  const bool in_turn_;
  const int pairs_;
  const float* const* upcoming_;
  const float* const* const upcoming_end_;
  // One entry a pair: each example's shared rows in turn, then the targets.
  Floats products_[kMaxPairs];
  alignas(64) float signs_[kMaxPairs];
  alignas(64) float offsets_[kMaxPairs];
  alignas(64) float gradients_[kMaxPairs];
  InTurn turns_;
};

inline float step(const Step& step) { return StepKernel(step).run(); }

}  // namespace
}  // namespace zipfvec
