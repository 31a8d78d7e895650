#include "train/schedule.h"

#include <algorithm>

#include "base/error.h"

namespace zipfvec {

void PassProgress::record(std::size_t shard, const Tally& tally) {
  constexpr std::uint64_t kFewestExamples = 100;  // A few may be badly wrong by chance.
  const std::lock_guard lock(tallies_[shard].mutex);
  const Tally& sum = tallies_[shard].tally += tally;
  if (sum.examples == tally.examples) tallies_[shard].opening_loss = tally.mean_loss();
  if (!(sum.loss <= runaway_loss_ * static_cast<double>(std::max(sum.examples, kFewestExamples))))
    throw_divergence();
}

double PassProgress::opening_loss() const {
  return std::ranges::max_element(tallies_, {}, &SharedTally::opening_loss)->opening_loss;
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
