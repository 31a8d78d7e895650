#pragma once

#include <cstddef>

#include "base/limits.h"

namespace zipfvec {

/// Asks for the line at `address`. GCC drops the calls of a function that does nothing but
/// prefetch, unless it also has a statement like the empty one here.
inline void prefetch_line(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");
}

inline void prefetch_row(const float* row, std::size_t columns) {
  for (std::size_t at = 0; at < columns; at += kCacheLine / sizeof(float)) prefetch_line(row + at);
}

}  // namespace zipfvec
