#pragma once

#include "kernels/kernels.h"
#include "kernels/simd.h"

namespace zipfvec {
namespace {

/// Fetches lines that are about to be updated. On AMD's CPUs they are asked for with the right to
/// write, which saves a second trip to a core on another die. Elsewhere they go to the second-level
/// cache, since a step fills the first.
template <int Lines>
ZIPFVEC_INLINE void fetch_lines(const float* first) {
#ifdef __PRFCHW__
  if (__builtin_cpu_is("amd")) {
    return repeat<Lines>(
        [&](int line) ZIPFVEC_INLINE_LAMBDA { __builtin_prefetch(first + line * kLineFloats, 1); });
  }
#endif
  repeat<Lines>([&](int line) ZIPFVEC_INLINE_LAMBDA {
    __builtin_prefetch(first + line * kLineFloats, 0, 2);
  });
}

/// `Width` vectors of a row, from vector `column` on.
template <int Width>
ZIPFVEC_INLINE void fetch_block(const float* row, std::ptrdiff_t column) {
  fetch_lines<ceil_divide(Width * kLanes, kLineFloats)>(opaque(row + column * kLanes));
}

/// The upcoming rows are shared out between three passes, and fetched one at a time: a burst would
/// fill the miss buffers and stall.
class Fetcher {
 public:
  ZIPFVEC_INLINE Fetcher(const Step& step, unsigned pass)
      : next_(step.upcoming + static_cast<unsigned>(step.upcoming_count) * pass / 3),
        end_(step.upcoming + static_cast<unsigned>(step.upcoming_count) * (pass + 1) / 3) {}

  /// False if there was no row left.
  template <int Width>
  ZIPFVEC_INLINE bool fetch(std::ptrdiff_t column) {
    if (next_ == end_) return false;
    fetch_block<Width>(*next_++, column);
    return true;
  }
  template <int Width>
  ZIPFVEC_INLINE void fetch_rest(std::ptrdiff_t column) {
    while (fetch<Width>(column)) {
    }
  }

 private:
  const float* const* next_;
  const float* const* end_;
};

}  // namespace
}  // namespace zipfvec
