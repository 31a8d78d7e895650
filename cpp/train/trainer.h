#pragma once

#include <functional>

#include "corpus/corpus.h"
#include "train/model.h"
#include "train/plan.h"
#include "train/worker.h"

namespace zipfvec {

/// One pass over the corpus, or the parts [begin, end) of its equal `parts`.
struct Pass {
  /// Picks the random numbers: the same pass of the same model repeats exactly.
  std::uint64_t number = 0;
  /// Over the whole pass.
  Rates rates{};
  std::uint64_t begin = 0;
  std::uint64_t end = 1;
  std::uint64_t parts = 1;
};

/// Called on the calling thread about every 50 ms with the pass's work so far. It cancels the pass
/// by throwing.
using Report = std::function<void(const Tally&)>;

/// Trains on all threads. Every word of the corpus is in exactly one chunk of one part.
Tally train_pass(const Plan& plan, const Corpus& corpus, const Model& model, const Pass& pass,
                 const Report& report);

}  // namespace zipfvec
