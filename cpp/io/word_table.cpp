#include "io/word_table.h"

#include <algorithm>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "io/signature.h"

namespace zipfvec {

void read_word_table(std::string_view text, const std::string& name,
                     const std::function<void(std::string_view, std::string_view)>& row) {
  require_text(text, name);
  text = without_bom(text);
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    const std::string_view line = trim(text.substr(0, end));
    text.remove_prefix(std::min(text.size(), end + (text.substr(end, 2) == "\r\n" ? 2 : 1)));
    if (line.empty()) continue;
    try {
      const std::size_t gap = line.find_first_of(kSpaces);
      if (gap == std::string_view::npos) {
        throw Error("expected a word, a space and a number, found ", quote(line));
      }
      if (gap > kMaxTokenBytes)
        throw Error("a word is over the limit of ", kMaxTokenBytes, " bytes");
      row(line.substr(0, gap), trim(line.substr(gap)));
    } catch (const Error& error) {
      throw Error(name, ", line ", number, ": ", error.what());
    }
  }
}

}  // namespace zipfvec
