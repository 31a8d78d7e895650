#include "train/schedule.h"

#include <algorithm>

#include "base/error.h"

namespace zipfvec {

void PassProgress::record(std::size_t shard, const Tally& tally) {
  constexpr std::uint64_t kFewestExamples = 100;  // A few may be badly wrong by chance.
  SharedTally& own = tallies_[shard];
  const std::lock_guard lock(own.mutex);
  const Tally& sum = own.tally += tally;
  if (sum.examples == tally.examples) own.opening_loss = tally.mean_loss();
  own.recent_loss = 0.9 * own.recent_loss + tally.loss;
  own.recent_examples = 0.9 * own.recent_examples + static_cast<double>(tally.examples);
  if (!(sum.loss <= runaway_loss_ * static_cast<double>(std::max(sum.examples, kFewestExamples))))
    throw_divergence();
}

double PassProgress::opening_loss() const {
  return std::ranges::max_element(tallies_, {}, &SharedTally::opening_loss)->opening_loss;
}

double PassProgress::closing_loss() const {
  double loss = 0, examples = 0;
  for (const SharedTally& shard : tallies_) {
    loss += shard.recent_loss;
    examples += shard.recent_examples;
  }
  return loss / std::max(examples, 1.0);
}

Tally PassProgress::total() {
  Tally sum;
  for (SharedTally& shard : tallies_) {
    const std::lock_guard lock(shard.mutex);
    sum += shard.tally;
  }
  return sum;
}

}  // namespace zipfvec
