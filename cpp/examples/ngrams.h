#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace zipfvec {

using Words = std::span<const std::string_view>;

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
};

}  // namespace zipfvec
