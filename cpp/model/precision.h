#pragma once

#include "model/plan.h"

// docs/design.md, "16-bit rows", gives the reasons for these rules.

namespace zipfvec {

/// Whole multiples of this reach 8.
inline constexpr float kFinestUnit = 0x1p-12F;

/// Whether a table's rows are parts of words. The range grows for those only up to 16: where one
/// part stops, the word's other parts make up for it.
bool holds_parts(const Plan& plan, std::size_t table);

/// The range that a table needs, to hold its `largest` number and let it grow.
float room_for(const Plan& plan, std::size_t table, float largest);

/// The unit of 16-bit rows whose range is at least `room`, or 0 where floats are to be trained on.
/// `rate` is the run's first.
float choose_unit(const Plan& plan, double rate, float room, float finest = kFinestUnit);

}  // namespace zipfvec
