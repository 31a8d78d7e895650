#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

namespace zipfvec {

inline constexpr std::string_view kSpaces = " \t\n\v\f\r";

/// Only ASCII white space separates tokens.
constexpr bool is_space(char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

constexpr std::string_view without_bom(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

/// Correctly rounded, like std::from_chars, which libc++ lacks for doubles before version 20.
std::optional<double> parse_decimal(std::string_view text);

/// The number that the whole of `text` spells, whatever the locale.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  if constexpr (std::is_same_v<Number, double>) {
    return parse_decimal(text);
  } else {
    Number value{};
    const char* const end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, value);
    return error == std::errc{} && stop == end ? std::optional(value) : std::nullopt;
  }
}

/// How many of the first bytes are whole UTF-8 characters other than NUL.
std::size_t text_prefix(std::string_view bytes);

/// A short, printable form of untrusted bytes, for a message.
inline std::string quote(std::string_view text) {
  constexpr std::size_t kShown = 40;
  std::string shown(text.substr(0, kShown));
  for (char& byte : shown) {
    if (static_cast<unsigned char>(byte) < ' ') byte = '?';
  }
  return "'" + shown + (text.size() > kShown ? "...'" : "'");
}

}  // namespace zipfvec
