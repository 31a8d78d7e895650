#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string_view>

namespace zipfvec {

inline constexpr auto kPowersOfTen = [] {
  std::array<double, 23> powers{1};
  for (std::size_t n = 1; n < powers.size(); ++n) powers[n] = 10 * powers[n - 1];
  return powers;
}();

/// Takes a decimal off the front of `text`, if its digits and its power of ten are both exact as
/// doubles. Then one operation rounds rightly.
inline std::optional<double> take_short_decimal(std::string_view& text) {
  const char* at = text.data();
  const char* const end = at + text.size();
  const auto take = [&](char byte) {
    const bool is_there = at != end && *at == byte;
    at += static_cast<int>(is_there);
    return is_there;
  };
  const auto take_digits = [&](std::uint64_t& value) {
    const char* const first = at;
    for (; at != end && *at >= '0' && *at <= '9'; ++at)
      value = 10 * value + static_cast<unsigned>(*at - '0');
    return at - first;
  };
  const double sign = 1 - 2 * static_cast<int>(take('-'));
  std::uint64_t digits = 0;
  const std::int64_t whole_count = take_digits(digits);
  std::int64_t power = take('.') ? -take_digits(digits) : 0;
  const std::int64_t count = whole_count - power;
  if (take('e') || take('E')) {
    const bool is_negative = !take('+') && take('-');
    std::uint64_t exponent = 0;
    if (const auto length = take_digits(exponent); length == 0 || length > 3) return std::nullopt;
    power += static_cast<std::int64_t>(exponent) * (is_negative ? -1 : 1);
  }
  if (count == 0 || count > 19 || digits >> 53 != 0 || std::abs(power) > 22) return std::nullopt;
  text = {at, end};
  const double scale = kPowersOfTen[static_cast<std::size_t>(std::abs(power))];
  const auto whole = static_cast<double>(static_cast<std::int64_t>(digits));
  return sign * (power < 0 ? whole / scale : whole * scale);
}

}  // namespace zipfvec
