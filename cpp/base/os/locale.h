#pragma once

#include <optional>
#include <string>

namespace zipfvec {

/// All of `text` as a number, whatever decimal mark the process's locale has.
std::optional<double> parse_in_c_locale(const std::string& text);

}  // namespace zipfvec
