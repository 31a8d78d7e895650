#include "nnlm/network.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "corpus/corpus.h"
#include "noise/zipf.h"

namespace zipfvec::nnlm {

Network::Network(const Options& options, std::span<const std::uint64_t> counts,
                 std::span<const double> noise_weights, MatrixView embedding_rows,
                 MatrixView hidden_rows, MatrixView output_rows)
    : embeddings(embedding_rows),
      hidden(hidden_rows),
      outputs(output_rows),
      plan(options, counts, noise_weights) {
  if (counts.size() < 2 || embeddings.rows != counts.size() || outputs.rows != counts.size() ||
      hidden.rows < 2 || (hidden.rows - 1) % embeddings.columns != 0 ||
      outputs.columns != hidden.columns + (is_direct() ? hidden.rows : 1)) {
    throw Error("the weights do not match the vocabulary and settings");
  }
  const double total = total_count(counts);
  for (const std::uint64_t count : counts)
    priors.push_back(static_cast<float>(std::log(static_cast<double>(count) / total)));
}

void Examples::add(std::span<const WordId> ids, std::size_t skip) {
  std::size_t sentence = 0;
  for (std::size_t at = 0; at < ids.size(); ++at) {
    const bool ends = ids[at] == kSentenceEnd;
    if (!ends && ids[at] >= boundary_) throw Error("the corpus does not match the vocabulary");
    if (at >= skip) {
      for (std::size_t back = window_; back > 0; --back)
        ids_.push_back(at >= sentence + back ? ids[at - back] : boundary_);
      ids_.push_back(ends ? boundary_ : ids[at]);
    }
    if (ends) sentence = at + 1;
  }
}

void Examples::shuffle(Random random) {
  const auto example = [&](std::size_t index) { return ids_.data() + index * (window_ + 1); };
  for (std::size_t left = size(); left > 1; --left) {
    const std::size_t other = random.below(left);
    if (other != left - 1) std::swap_ranges(example(left - 1), example(left), example(other));
  }
}

}  // namespace zipfvec::nnlm
