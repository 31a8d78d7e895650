#include "sharing/claims.h"

#include <algorithm>
#include <utility>

namespace zipfvec {

Claims::Claims(std::size_t rows, std::size_t threads, std::span<const WordId> reserved)
    : reserved_(std::min(kMostSlots, (rows + 63) / 64)),
      contested_(reserved_),
      threads_(threads, {reserved_, reserved_, reserved_}) {
  for (const WordId id : reserved) {
    if (id < rows) reserved_[slot(id)] |= bit(id);
  }
}

void Claims::add(std::size_t thread, std::span<const WordId> ids) {
  std::uint64_t* const current = threads_[thread].current.data();
  for (const WordId id : ids) current[slot(id)] |= bit(id);
}

void Claims::end_shard(std::size_t thread) {
  auto& [current, once, twice] = threads_[thread];
  for (std::size_t at = 0; at < current.size(); ++at) {
    twice[at] |= once[at] & current[at];
    once[at] |= std::exchange(current[at], 0);
  }
}

void Claims::settle(std::size_t thread) {
  const std::size_t end = contested_.size() * (thread + 1) / threads_.size();
  for (std::size_t at = contested_.size() * thread / threads_.size(); at < end; ++at) {
    std::uint64_t once = 0, twice = reserved_[at];
    for (ThreadClaims& claims : threads_) {
      twice |= std::exchange(claims.twice[at], 0) | (once & claims.once[at]);
      once |= std::exchange(claims.once[at], 0);
    }
    contested_[at] = twice;
  }
}

}  // namespace zipfvec
