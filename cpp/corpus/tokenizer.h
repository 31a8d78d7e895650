#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "base/text.h"

namespace zipfvec {

/// Readable bytes that the tokenizer needs after the end of its text.
inline constexpr std::size_t kTextPadding = 64;

/// Whether text may be split between two bytes without splitting a token or a CRLF.
constexpr bool is_boundary(char before, char after) {
  return is_space(before) && (before != '\r' || after != '\n');
}

namespace detail {

/// One bit for each of 64 bytes, set for white space. Works on eight bytes at a time.
inline std::uint64_t space_bits(const char* bytes) {
  constexpr std::uint64_t kOnes = 0x0101010101010101ULL;
  std::uint64_t bits = 0;
  for (std::size_t at = 0; at < 64; at += 8) {
    std::uint64_t eight = 0;
    std::memcpy(&eight, bytes + at, sizeof eight);
    const std::uint64_t low = eight & (0x7F * kOnes);
    const auto at_least = [low](std::uint64_t code) { return low + (0x80 - code) * kOnes; };
    const std::uint64_t spaces =
        (at_least('\t') ^ at_least('\r' + 1)) | (at_least(' ') ^ at_least(' ' + 1));
    bits |= ((spaces & ~eight & (0x80 * kOnes)) * 0x0002040810204081ULL) >> 56 << at;
  }
  return bits;
}

}  // namespace detail

/// Calls `token(view)` for each run of bytes between ASCII white space, and `line_end()` for each
/// LF, CRLF or lone CR. `text` must be followed by kTextPadding readable bytes.
template <class OnToken, class OnLineEnd>
void tokenize(std::string_view text, OnToken token, OnLineEnd line_end) {
  std::size_t start = 0;
  for (std::size_t block = 0; block < text.size(); block += 64) {
    std::uint64_t spaces = detail::space_bits(text.data() + block);
    if (text.size() - block < 64) spaces &= (std::uint64_t{1} << (text.size() - block)) - 1;
    for (; spaces != 0; spaces &= spaces - 1) {
      const std::size_t at = block + static_cast<std::size_t>(std::countr_zero(spaces));
      if (at > start) token(std::string_view(text.data() + start, at - start));
      start = at + 1;
      if (text[at] == ' ') continue;
      if (text[at] == '\n' || (text[at] == '\r' && !text.substr(start).starts_with('\n')))
        line_end();
    }
  }
  if (start < text.size()) token(text.substr(start));
}

}  // namespace zipfvec
