#pragma once

#include "base/parallel.h"
#include "nnlm/network.h"

namespace zipfvec::nnlm {

/// The log probability of each id after the first `skip`, given the ids before it in its sentence.
std::vector<float> log_probabilities(const Network& network, std::span<const WordId> ids,
                                     std::size_t skip, const ThreadPool& pool);

/// The probability of each word, after a sentence that begins with `ids`.
std::vector<float> next_probabilities(const Network& network, std::span<const WordId> ids);

}  // namespace zipfvec::nnlm
