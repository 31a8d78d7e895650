#pragma once

#include <span>
#include <vector>

#include "base/limits.h"

namespace zipfvec {

/// The columns of an event log. The rows are ordered by time, then by remainder, and then as they
/// stand. Either of those columns may end early, and is zero from there on.
struct Events {
  std::span<const WordId> items;
  std::span<const WordId> groups;
  std::span<const double> times;
  std::span<const double> remainders;
};

/// Writes each group's items in order, and then kSentenceEnd. `ids` has room for one more for each
/// group than there are rows. Returns the rows of each group's last visit, which begins after its
/// last pause of more than `pause`.
std::vector<WordId> order_sessions(const Events& events, double pause, std::span<WordId> ids);

}  // namespace zipfvec
