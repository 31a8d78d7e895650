#pragma once

#include "kernels/kernels.h"
#include "kernels/sigmoid.h"
#include "kernels/simd.h"

// Examples that take turns on the same output rows, at nearly the cost of taking them all at once.
// Example n finds row k at o_k + sum g_mk h_m, over the m before it. So its score is higher by
// sum g_mk (h_m.h_n), and its own change is larger by sum (g_m.g_n) h_m.

namespace zipfvec {
namespace {

class InTurn {
 public:
  /// Replaces the scores, a row of `step.shared_count` for each example, by their gradients.
  ZIPFVEC_INLINE float find_gradients(const Step& step, int width, Floats floor, float* scores) {
    return step.shared_count <= kLanes       ? take_turns<1>(step, width, floor, scores)
           : step.shared_count <= 2 * kLanes ? take_turns<2>(step, width, floor, scores)
                                             : take_turns<kMostVectors>(step, width, floor, scores);
  }

  /// g_m.g_n, for each m before n.
  [[nodiscard]] const float* overlaps(int n) const { return overlaps_ + first_pair(n); }

 private:
  static constexpr int kMostVectors = kMaxShared / kLanes;
  static constexpr int kMaxPairs = 128;
  static constexpr int first_pair(int n) { return n * (n - 1) / 2; }

  ZIPFVEC_INLINE void sum_products(int pairs) {
    for (int pair = pairs; pair % kLanes != 0; ++pair) products_[pair] = Floats{};
    for (int pair = 0; pair < pairs; pair += kLanes)
      *vectors(overlaps_ + pair) = transposed_sums(products_ + pair);
  }

  template <int Rows>
  ZIPFVEC_INLINE void multiply_hidden(const Floats* hidden, std::ptrdiff_t width, int n, int m) {
    Floats sums[Rows] = {};
    const Floats *const own = hidden + n * width, *const earlier = hidden + m * width;
    for (std::ptrdiff_t i = 0; i < width; ++i) {
      ZIPFVEC_UNROLL
      for (int r = 0; r < Rows; ++r) sums[r] += own[i] * earlier[r * width + i];
    }
    ZIPFVEC_UNROLL
    for (int r = 0; r < Rows; ++r) products_[first_pair(n) + m + r] = sums[r];
  }

  template <int Vectors>
  [[gnu::noinline]] float take_turns(const Step& step, int width, Floats floor, float* scores) {
    const int examples = step.example_count, shared = step.shared_count;
    for (int n = 1; n < examples; ++n) {
      for_blocks<5>(n, [&](auto rows, int m) {
        multiply_hidden<rows.kValue>(vectors(step.hidden), width, n, m);
      });
    }
    sum_products(first_pair(examples));

    const int used = smaller(Vectors, ceil_divide(shared, kLanes));
    Floats signs[Vectors] = {}, gradients[kMaxExamples][Vectors];
    for (int i = 0; i < used; ++i) {
      signs[i] = lane_numbers(EveryLane{}) < shared - i * kLanes
                     ? load_unaligned(step.shared_signs + i * kLanes)
                     : Floats{};
    }
    LogisticLoss loss;
    for (int n = 0; n < examples; ++n) {
      for (int i = 0; i < used; ++i) {
        Floats score = load_unaligned(scores + n * shared + i * kLanes);
        for (int m = 0; m < n; ++m) score += overlaps(n)[m] * gradients[m][i];
        const Floats margin = signs[i] != Floats{} ? signs[i] * score : Floats{};
        gradients[n][i] = step.rate * loss.add(signs[i], margin, floor);
      }
    }
    // Whole vectors are written, and the excess is overwritten by the next example.
    for (int n = 0; n < examples; ++n) {
      for (int i = 0; i < used; ++i)
        store_unaligned(scores + n * shared + i * kLanes, gradients[n][i]);
      for (int m = 0; m < n; ++m) {
        Floats product = {};
        for (int i = 0; i < used; ++i) product += gradients[n][i] * gradients[m][i];
        products_[first_pair(n) + m] = product;
      }
    }
    sum_products(first_pair(examples));
    return loss.total();
  }

  // One entry for each pair of examples.
  Floats products_[kMaxPairs];
  alignas(64) float overlaps_[kMaxPairs];
};

}  // namespace
}  // namespace zipfvec
