#pragma once

#include <vector>

#include "kernels/kernels.h"

namespace zipfvec {

/// The kernels that this CPU can run, fastest first.
std::vector<const Kernels*> available_kernels();

/// The fastest, or the one that ZIPFVEC_SIMD names.
const Kernels& chosen_kernels();

}  // namespace zipfvec
