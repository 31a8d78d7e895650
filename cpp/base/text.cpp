#include "base/text.h"

#include <algorithm>
#include <bit>

#include "base/decimal.h"
#include "base/os/locale.h"

namespace zipfvec {
namespace {

std::optional<double> parse_any_decimal(std::string_view text) {
  if (text.empty() || is_space(text[0]) || text[0] == '+' ||
      text.find_first_of("xX") != std::string_view::npos)
    return std::nullopt;
  return parse_in_c_locale(std::string(text));
}

}  // namespace

std::optional<double> parse_decimal(std::string_view text) {
  std::string_view rest = text;
  const auto exact = take_short_decimal(rest);
  return exact && rest.empty() ? exact : parse_any_decimal(text);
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
