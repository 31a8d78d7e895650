#pragma once

#include "nnlm/network.h"
#include "train/trainer.h"

namespace zipfvec::nnlm {

struct Descent {
  std::size_t batch_size;
  /// Each example's loss has this times half the squared weights added. Biases are exempt.
  double weight_decay;
};

/// One epoch on all threads. Every word and sentence end is predicted once.
Tally train_pass(const Network& network, const Corpus& corpus, Descent descent, const Pass& pass,
                 const Report& report);

}  // namespace zipfvec::nnlm
