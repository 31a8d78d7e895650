#pragma once

#include "model/plan.h"

namespace zipfvec {

/// Whole multiples of this reach 8.
inline constexpr float kFinestUnit = 0x1p-12F;

/// The unit of 16-bit rows that have room for `largest`, or 0 where floats are to be trained on.
/// `rate` is the run's first. docs/design.md gives the reasons.
float choose_unit(const Plan& plan, double rate, float largest, float finest = kFinestUnit);

}  // namespace zipfvec
