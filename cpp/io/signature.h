#pragma once

#include <string>
#include <string_view>

namespace zipfvec {

/// Throws, naming the format and the remedy, if `head` starts a known file that is not text.
void refuse_known_format(std::string_view head, const std::string& name);

/// The same, and for any other file with NUL bytes in `head`.
void require_text(std::string_view head, const std::string& name);

}  // namespace zipfvec
