#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/os/file.h"
#include "corpus/word_index.h"

namespace zipfvec {

/// word2vec.c's name for a line end.
inline constexpr std::string_view kLineEndWord = "</s>";
/// What an integer key's decimal begins with, so that it differs from every string.
inline constexpr std::string_view kIntegerMark("\xFF\0", 2);

/// The words of a model and their counts. Line ends are counted, but are not a word.
struct Vocabulary : WordCounts {
  std::uint64_t line_ends = 0;
  /// The highest count seen, even if that word was dropped.
  std::uint64_t top_count = 0;
};

/// The words that reach `min_count`, by falling count. Ties go by bytes, so that the order does
/// not depend on threads or machines.
Vocabulary rank_words(std::span<const WordCounts> tables, std::uint64_t min_count);

/// Parses word2vec.c's `word count` lines.
Vocabulary parse_vocabulary(std::string_view text, const std::string& name,
                            std::uint64_t min_count);
void write_vocabulary(const Vocabulary& vocabulary, const Sink& sink);

}  // namespace zipfvec
