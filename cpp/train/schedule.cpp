#include "train/schedule.h"

#include <cmath>

#include "base/error.h"

namespace zipfvec {

void Shift::record(std::size_t shard, const Tally& tally) {
  if (!std::isfinite(tally.loss)) throw_divergence();
  const std::lock_guard lock(tallies_[shard].mutex);
  tallies_[shard].tally += tally;
}

Tally Shift::total() {
  Tally sum;
  for (SharedTally& shard : tallies_) {
    const std::lock_guard lock(shard.mutex);
    sum += shard.tally;
  }
  return sum;
}

}  // namespace zipfvec
