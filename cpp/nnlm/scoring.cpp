#include "nnlm/scoring.h"

#include <algorithm>
#include <cmath>

#include "nnlm/forward.h"

namespace zipfvec::nnlm {

std::vector<float> log_probabilities(const Network& network, std::span<const WordId> ids,
                                     std::size_t skip, const ThreadPool& pool) {
  Examples examples(network);
  examples.add(ids, skip);
  std::vector<float> scores(examples.size());
  if (scores.empty()) return scores;
  const std::size_t capacity = std::min<std::size_t>(scores.size(), 64);
  const std::size_t batches = (scores.size() + capacity - 1) / capacity;
  std::atomic<std::size_t> next{0};
  ThreadPool{static_cast<int>(std::min<std::size_t>(pool.threads, batches)), pool.poll}.run(
      [&](const PoolThread& thread) {
        Forward forward(network, capacity, true);
        forward.thread = &thread;
        for (std::size_t index = next++; index < batches; index = next++) {
          thread.throw_if_cancelled();
          const std::size_t first = index * capacity;
          const Batch batch{examples, first, std::min(capacity, scores.size() - first)};
          forward.find_features(batch);
          std::ranges::copy(forward.score_targets(batch), scores.data() + first);
        }
      });
  return scores;
}

std::vector<float> next_probabilities(const Network& network, std::span<const WordId> ids) {
  std::vector<WordId> with_target(ids.begin(), ids.end());
  with_target.push_back(0);
  Examples examples(network);
  examples.add(with_target, ids.size());
  Forward forward(network, 1, true);
  forward.find_features({examples, 0, 1});
  forward.score_targets({examples, 0, 1});
  std::vector<float> probabilities;
  for (WordId word = 0; word <= network.boundary(); ++word) {
    probabilities.push_back(
        network.has_tree() ? static_cast<float>(std::exp(forward.tree_log_probability(0, word)))
                           : *forward.probabilities.row(word));
  }
  return probabilities;
}

}  // namespace zipfvec::nnlm
