#pragma once

#include "kernels/sigmoid.h"
#include "kernels/step_state.h"

// Examples that come one after the other on the same output rows, at nearly the cost of taking them
// all at once. Example n finds row k at o_k + sum g_mk h_m, over the m before it. So its score is
// higher by sum g_mk (h_m.h_n), and its own change is larger by sum (g_m.g_n) h_m. Each row has a
// lane.

namespace zipfvec {
namespace {

/// Sums the lanes of each of `count` products. Whole vectors are written.
template <class N = Float32>
ZIPFVEC_INLINE void sum_products(typename N::Sums* products, int count, Floats scale, float* sums) {
  for (int pair = count; pair % kLanes != 0; ++pair) products[pair] = typename N::Sums{};
  for (int pair = 0; pair < count; pair += kLanes)
    *vectors(sums + pair) = scale * N::sums(transposed_sums(products + pair));
}

/// Writes a row of products for each of `Count` examples.
template <int Count, class N>
[[gnu::noinline]] void multiply_nodes(const StepState<N>& state, int first_example,
                                      typename N::Sums* products) {
  constexpr int kRows = smaller(4, (kRegisters - (N::kIsFixed ? 2 : 1)) / (Count + 1));
  const std::ptrdiff_t nodes = state.step.shared_count;
  for_blocks<kRows>(state.step.shared_count, [&](auto rows, int first) ZIPFVEC_INLINE_LAMBDA {
    typename N::Sums tile[rows.kValue * Count];
    multiply_hidden<rows.kValue, Count>(state, state.step.shared + first, first_example, tile);
    ZIPFVEC_UNROLL
    for (int pair = 0; pair < rows.kValue * Count; ++pair)
      products[pair % Count * nodes + first + pair / Count] = tile[pair];
  });
}

/// Turns the gradients into 16-bit weights.
template <int Vectors, class N>
ZIPFVEC_INLINE void make_path_weights(StepState<N>& state) {
  const int examples = state.step.example_count, nodes = state.step.shared_count;
  const auto gradients = [&](int n) { return vectors(state.gradients + n * kMostMet); };
  Floats of_nodes[Vectors] = {}, of_examples[kMaxExamples], largest = {};
  for (int n = 0; n < examples; ++n) {
    of_examples[n] = Floats{};
    repeat<Vectors>([&](int i) ZIPFVEC_INLINE_LAMBDA {
      // The second term bounds the weights of the examples before this one.
      const Floats size =
          lane_numbers(EveryLane{}) < nodes - i * kLanes ? sizes_of(gradients(n)[i]) : Floats{};
      of_examples[n] += size + size * state.rest_of_rate() * of_nodes[i];
      of_nodes[i] += size;
    });
  }
  for (const Floats totals : of_nodes) largest = larger(largest, totals);
  const float factor = state.fit_weights(larger(largest, largest_sums(of_examples, examples)));
  for (int n = 0; n < examples; ++n) {
    for (int i = 0; i * kLanes < nodes + n; ++i)
      gradients(n)[i] = N::weights(gradients(n)[i], factor);
  }
}

template <int Vectors, class N>
[[gnu::noinline]] float descend_in_sequence(StepState<N>& state, const float* scores) {
  const Step& step = state.step;
  const int examples = step.example_count, nodes = step.shared_count;
  alignas(64) float overlaps[kMaxExamples * kMaxExamples / 2];
  sum_products(state.own_products, overlaps_before(examples),
               state.scores(splat(state.rest_of_rate())), overlaps);

  Floats signs[Vectors] = {};
  for (int i = 0; i < Vectors && i * kLanes < nodes; ++i) {
    signs[i] = lane_numbers(EveryLane{}) < nodes - i * kLanes
                   ? load_unaligned(step.path_signs + i * kLanes)
                   : Floats{};
  }
  const auto gradients = [&](int n) { return state.gradients + n * kMostMet; };
  const Floats floor = state.lowest_margin();
  LogisticLoss loss;
  for (int n = 0; n < examples; ++n) {
    Floats own[Vectors];
    ZIPFVEC_UNROLL
    for (int i = 0; i < Vectors; ++i) own[i] = load_unaligned(scores + n * nodes + i * kLanes);
    for (int m = 0; m < n; ++m) {
      ZIPFVEC_UNROLL
      for (int i = 0; i < Vectors; ++i)
        own[i] += overlaps[overlaps_before(n) + m] * vectors(gradients(m))[i];
    }
    ZIPFVEC_UNROLL
    for (int i = 0; i < Vectors; ++i) {
      const Floats margin = signs[i] != Floats{} ? signs[i] * own[i] : splat(kSigmoidRange);
      vectors(gradients(n))[i] = own[i] = state.pace() * signs[i] * loss.add(margin, floor);
    }
    for (int m = 0; m < n; ++m) {
      Floats overlap = own[0] * *vectors(gradients(m));
      ZIPFVEC_UNROLL
      for (int i = 1; i < Vectors; ++i) overlap += own[i] * vectors(gradients(m))[i];
      state.own_products[overlaps_before(n) + m] = overlap;
    }
  }
  sum_products(state.own_products, overlaps_before(examples), splat(state.rest_of_rate()),
               overlaps);
  for (int n = 1; n < examples; ++n) {
    __builtin_memcpy(gradients(n) + nodes, overlaps + overlaps_before(n),
                     kMaxExamples * sizeof(float));
  }
  if constexpr (N::kIsFixed) make_path_weights<Vectors>(state);
  return loss.total();
}

/// Returns the loss.
template <class N>
float find_sequential_gradients(StepState<N>& state) {
  constexpr int kMostPairs = (kMaxExamples + 1) * kMaxShared;
  const int examples = state.step.example_count, nodes = state.step.shared_count;
  typename N::Sums products[kMostPairs];
  alignas(64) float scores[kMostPairs];
  for_blocks<10>(examples, [&](auto count, int first) {
    multiply_nodes<count.kValue>(state, first, products + first * nodes);
  });
  sum_products<N>(products, examples * nodes, state.scores(splat(1)), scores);
  return nodes <= kLanes       ? descend_in_sequence<1>(state, scores)
         : nodes <= 2 * kLanes ? descend_in_sequence<2>(state, scores)
                               : descend_in_sequence<kMaxShared / kLanes>(state, scores);
}

}  // namespace
}  // namespace zipfvec
