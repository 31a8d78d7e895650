#include "nnlm/network.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "corpus/corpus.h"

namespace zipfvec::nnlm {

std::vector<TableShape> network_shapes(const Settings& settings, Layout layout, std::size_t words) {
  const auto size = static_cast<std::size_t>(settings.vector_size);
  const auto seed = static_cast<std::uint64_t>(settings.seed);
  const std::size_t inputs = 1 + static_cast<std::size_t>(settings.window) * size;
  return {{"embeddings", words, size, 0.1, seed},
          {"hidden", inputs, layout.hidden_size, 3 / std::sqrt(inputs), seed + 1, 1},
          {"outputs", words, layout.hidden_size + (layout.direct ? inputs : 1)}};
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
