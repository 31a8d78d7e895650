#include "train/schedule.h"

#include <algorithm>

#include "base/error.h"

namespace zipfvec {

void PassProgress::record(std::size_t shard, const Tally& tally) {
  constexpr std::uint64_t kFewestExamples = 100;  // A few may be badly wrong by chance.
  const std::lock_guard lock(tallies_[shard].mutex);
  const Tally& sum = tallies_[shard].tally += tally;
  if (!(sum.loss <= runaway_loss_ * static_cast<double>(std::max(sum.examples, kFewestExamples))))
    throw_divergence();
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
