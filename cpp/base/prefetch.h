#pragma once

namespace zipfvec {

/// Asks for the line at `address`. GCC drops the calls of a function that does nothing but
/// prefetch, unless it also has a statement like the empty one here.
inline void prefetch_line(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");
}

}  // namespace zipfvec
