#include "examples/ngrams.h"

#include <string>

#include "corpus/vocabulary.h"

namespace zipfvec {

void Ngrams::find_buckets(std::string_view word, std::vector<std::uint32_t>& found) const {
  found.clear();
  if (!any() || (word == kLineEndWord && !of_line_end) || word.starts_with(kIntegerMark)) return;
  const std::string text = std::string("<").append(word).append(">");
  const auto continues = [&](std::size_t at) { return (text[at] & 0xC0) == 0x80; };
  for (std::size_t first = 0; first < text.size(); ++first) {
    if (continues(first)) continue;
    std::uint32_t hash = 2'166'136'261;  // FNV-1a, of bytes that are sign-extended.
    std::size_t end = first;
    for (int length = 1; length <= longest && end < text.size(); ++length) {
      do {
        hash =
            (hash ^ static_cast<std::uint32_t>(static_cast<std::int8_t>(text[end]))) * 16'777'619;
      } while (continues(++end));
      const bool is_bracket = length == 1 && (first == 0 || end == text.size());
      if (length >= shortest && !is_bracket) found.push_back(hash % buckets);
    }
  }
}

}  // namespace zipfvec
