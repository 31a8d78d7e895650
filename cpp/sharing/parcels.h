#pragma once

#include <vector>

#include "model/plan.h"

namespace zipfvec {

/// Rows of one table that machines exchange in the same rounds.
struct Parcel {
  static constexpr std::size_t kMostRows = 64;

  std::size_t table;
  std::vector<WordId> rows;
  std::size_t period;  ///< In ticks of a clock that gains about one in a round.
  std::size_t phase;

  [[nodiscard]] bool is_due(std::size_t last_tick, std::size_t tick) const {
    return period == 1 || (last_tick + phase) / period != (tick + phase) / period;
  }
};

/// Every row of the model, for an epoch of `rounds`. A row that is half as busy waits twice as
/// long, so each goes out after about as many updates. The rounds are about equal in size.
std::vector<Parcel> make_parcels(const Plan& plan, std::size_t rounds);

}  // namespace zipfvec
