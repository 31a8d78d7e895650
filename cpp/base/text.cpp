#include "base/text.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "base/os/locale.h"

namespace zipfvec {
namespace {

constexpr auto kPowersOfTen = [] {
  std::array<double, 23> powers{1};
  for (std::size_t n = 1; n < powers.size(); ++n) powers[n] = 10 * powers[n - 1];
  return powers;
}();

constexpr bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

std::optional<double> parse_any_decimal(std::string_view text) {
  if (text.empty() || is_space(text[0]) || text[0] == '+' ||
      text.find_first_of("xX") != std::string_view::npos)
    return std::nullopt;
  return parse_in_c_locale(std::string(text));
}

}  // namespace

// Where the digits and the power of ten are both exact as doubles, one operation rounds rightly.
std::optional<double> parse_decimal(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  const char* at = text.data() + (is_negative ? 1 : 0);
  const char* const end = text.data() + text.size();
  std::uint64_t digits = 0;
  const auto take_digits = [&] {
    const char* const first = at;
    for (; at != end && is_digit(*at); ++at)
      digits = 10 * digits + static_cast<unsigned>(*at - '0');
    return at - first;
  };
  std::int64_t count = take_digits(), power = 0;
  if (at != end && *at == '.') {
    ++at;
    power = -take_digits();
    count -= power;
  }
  if (at != end && (*at == 'e' || *at == 'E')) {
    const std::string_view rest(at + 1, static_cast<std::size_t>(end - at - 1));
    const auto exponent = rest.starts_with("+-") ? std::nullopt : parse_number<int>(rest);
    power += exponent.value_or(0);
    at = exponent ? end : at;
  }
  if (at != end || count == 0 || count > 19 || digits >> 53 != 0 || std::abs(power) > 22)
    return parse_any_decimal(text);
  const double scale = kPowersOfTen[static_cast<std::size_t>(std::abs(power))];
  const auto whole = static_cast<double>(static_cast<std::int64_t>(digits));
  return std::copysign(power < 0 ? whole / scale : whole * scale, is_negative ? -1.0 : 1.0);
}

std::size_t text_prefix(std::string_view bytes) {
  const auto leading_ones = [](char byte) {
    return std::countl_one(static_cast<unsigned char>(byte));
  };
  std::size_t at = 0;
  while (at < bytes.size() && bytes[at] != '\0') {
    const int ones = leading_ones(bytes[at]);
    const std::size_t length = std::max(ones, 1);
    const std::string_view tail = bytes.substr(at + 1, length - 1);
    if (ones == 1 || ones > 4 || tail.size() < length - 1 ||
        !std::ranges::all_of(tail, [&](char byte) { return leading_ones(byte) == 1; }))
      break;
    at += length;
  }
  return at;
}

}  // namespace zipfvec
