#include "examples/ngrams.h"

namespace zipfvec {

void Ngrams::find_buckets(std::string_view word, std::vector<std::uint32_t>& found) const {
  found.clear();
  std::string scratch;
  for_each(word, scratch,
           [&](std::uint32_t hash, std::string_view) { found.push_back(hash % buckets); });
}

}  // namespace zipfvec
