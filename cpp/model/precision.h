#pragma once

#include "model/plan.h"
#include "model/table_reader.h"

// docs/design.md, "16-bit rows", describes the arithmetic from which these bounds follow.

namespace zipfvec {

/// Whole multiples of this reach 8.
inline constexpr float kFinestUnit = 0x1p-12F;

/// Whether any rows could be trained in 16 bits with these settings. `rate` is the run's first.
bool allows_int16(const Plan& plan, double rate);

/// The finest unit from `finest` on whose 16-bit range holds these tables, or 0 where they are to
/// be trained as floats.
float choose_unit(const Plan& plan, double rate, std::span<const TableReader> tables,
                  float finest = kFinestUnit);

}  // namespace zipfvec
