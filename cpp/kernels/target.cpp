// Compiled once for each instruction set, with ZIPFVEC_TARGET, ZIPFVEC_LANES and a macro such as
// ZIPFVEC_AVX2 defined. The compiler's own macros would not do: -march sets them for every target.

#include "kernels/activations.h"
#include "kernels/blend.h"
#include "kernels/merge.h"
#include "kernels/multiply.h"
#include "kernels/narrow.h"
#include "kernels/scan.h"
#include "kernels/step.h"
#include "kernels/weighted.h"

#define ZIPFVEC_QUOTE(name) #name
#define ZIPFVEC_NAME(name) ZIPFVEC_QUOTE(name)

namespace zipfvec::ZIPFVEC_TARGET {

template <class N>
constexpr RowKernels kFor{step<N>,      merge<N>,       blend<N>, spread<N>,
                          to_floats<N>, from_floats<N>, absorb<N>};

extern const Kernels kKernels{ZIPFVEC_NAME(ZIPFVEC_TARGET),
                              kFor<Float32>,
#ifdef ZIPFVEC_HAS_INT16
                              kFor<Int16>,
#else
                              {},
#endif
                              multiply,
                              tanh_in_place,
                              softmax,
                              project,
                              sum_rows,
                              add_to_rows,
                              dot_rows,
                              normalise,
                              measure,
                              find_above,
                              narrow,
                              widen};

}  // namespace zipfvec::ZIPFVEC_TARGET
