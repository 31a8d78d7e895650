#pragma once

#include <span>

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
/// group than there are rows.
void order_sessions(const Events& events, std::span<WordId> ids);

}  // namespace zipfvec
