#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/vocabulary.h"

namespace zipfvec {

using Words = std::span<const std::string_view>;

// fastText's hash is FNV-1a, of bytes that are sign-extended.
inline constexpr std::uint32_t kEmptyHash = 2'166'136'261;
constexpr std::uint32_t hash_with(std::uint32_t hash, char byte) {
  return (hash ^ static_cast<std::uint32_t>(static_cast<std::int8_t>(byte))) * 16'777'619;
}

/// fastText's sub-words: runs of UTF-8 characters of `<word>`, hashed into buckets.
struct Ngrams {
  int shortest = 0;
  int longest = 0;
  std::uint32_t buckets = 0;
  /// Whether `</s>` has any, as in gensim and in fastText's oldest files.
  bool of_line_end = false;

  [[nodiscard]] bool any() const { return buckets > 0 && longest > 0 && longest >= shortest; }

  /// Replaces `found` by the word's buckets, with repeats. An integer key has none.
  void find_buckets(std::string_view word, std::vector<std::uint32_t>& found) const;

  /// Calls `use(hash, ngram)` for each n-gram of a word, which is put in brackets in `scratch`.
  template <class Use>
  void for_each(std::string_view word, std::string& scratch, const Use& use) const {
    if (!any() || (word == kLineEndWord && !of_line_end) || word.starts_with(kIntegerMark)) return;
    const std::size_t size = word.size() + 2;
    if (scratch.size() <= size) scratch.resize(size + 1);
    char* const text = scratch.data();
    word.copy(text + 1, word.size());
    text[0] = '<', text[size - 1] = '>', text[size] = '\0';
    const auto continues = [&](std::size_t at) { return (text[at] & 0xC0) == 0x80; };
    for (std::size_t first = 0; first < size; ++first) {
      if (continues(first)) continue;
      std::uint32_t hash = kEmptyHash;
      std::size_t end = first;
      for (int length = 1; length <= longest && end < size; ++length) {
        do {
          hash = hash_with(hash, text[end]);
        } while (continues(++end));
        const bool is_bracket = length == 1 && (first == 0 || end == size);
        if (length >= shortest && !is_bracket)
          use(hash, std::string_view(text + first, end - first));
      }
    }
  }
};

}  // namespace zipfvec
