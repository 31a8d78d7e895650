#pragma once

#include "kernels/at_once.h"
#include "kernels/sequential.h"
#include "kernels/step_block.h"

// A pair of a hidden vector h and an output row o, with sign s, has the margin
// z = s (h.o + offset) and the loss -log sigmoid(z). With g = rate s sigmoid(-z), descent is
// h += g o and o += g h. A step holds enough pairs to make that three small matrix products.

namespace zipfvec {
namespace {

template <class N>
float step(const Step& step) {
  StepState<N> state(step);
  // One line of each upcoming row, so that the look-ups of their pages overlap.
  for (int row = 0; row < step.upcoming_count; ++row) fetch_lines<1>(step.upcoming[row]);
  for_blocks<kMostHeld>(state.width,
                        [&](auto size, int at) { StepBlock<N, size.kValue>(state, at).gather(); });
  const float loss =
      state.is_sequential ? find_sequential_gradients(state) : find_gradients_at_once(state);
  for_blocks<kMostHeld>(state.width,
                        [&](auto size, int at) { StepBlock<N, size.kValue>(state, at).update(); });
  return loss;
}

}  // namespace
}  // namespace zipfvec
