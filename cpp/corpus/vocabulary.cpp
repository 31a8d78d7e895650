#include "corpus/vocabulary.h"

#include <algorithm>
#include <limits>
#include <tuple>

#include "base/error.h"
#include "base/text.h"
#include "io/word_table.h"

namespace zipfvec {

Vocabulary rank_words(std::span<const WordCounts> tables, std::uint64_t min_count) {
  struct Ranked {
    std::uint64_t count;
    std::uint64_t start;  // The first bytes, which settle most ties without a cache miss.
    std::string_view word;
  };
  Vocabulary vocabulary;
  std::vector<Ranked> kept;
  for (const WordCounts& table : tables) {
    for (std::size_t id = 0; id < table.size(); ++id) {
      vocabulary.top_count = std::max(vocabulary.top_count, table.counts[id]);
      if (table.counts[id] < min_count) continue;
      const std::string_view word = table.words.word(id);
      kept.push_back({table.counts[id], __builtin_bswap64(WordKey(word).head), word});
    }
  }
  std::sort(kept.begin(), kept.end(), [](const auto& a, const auto& b) {
    return std::tie(b.count, a.start, a.word) < std::tie(a.count, b.start, b.word);
  });
  for (const Ranked& entry : kept) vocabulary.add(WordKey(entry.word), entry.count);
  return vocabulary;
}

Vocabulary parse_vocabulary(std::string_view text, const std::string& name,
                            std::uint64_t min_count) {
  WordCounts table;
  std::uint64_t line_ends = 0;
  std::uint64_t room = std::numeric_limits<std::int64_t>::max();
  read_word_table(text, name, [&](std::string_view word, std::string_view number) {
    const auto count = parse_number<std::uint64_t>(number);
    if (!count) throw Error("the count ", quote(number), " is not a whole number");
    if (*count > room) throw Error("the counts add up to more than 2^63");
    room -= *count;
    if (word == kLineEndWord) {
      line_ends = *count;
    } else if (const std::size_t next = table.size(); table.add(WordKey(word), *count) != next) {
      throw Error("the word ", quote(word), " is listed twice");
    }
  });
  if (table.size() == 0) throw Error(name, " lists no words");
  Vocabulary vocabulary = rank_words({&table, 1}, std::max<std::uint64_t>(min_count, 1));
  vocabulary.line_ends = line_ends;
  return vocabulary;
}

void write_vocabulary(const Vocabulary& vocabulary, const Sink& sink) {
  std::string text = concat(kLineEndWord, ' ', vocabulary.line_ends, '\n');
  for (std::size_t id = 0; id < vocabulary.size(); ++id) {
    text.append(vocabulary.words.word(id))
        .append(" ")
        .append(std::to_string(vocabulary.counts[id]))
        .append("\n");
  }
  sink(text);
}

}  // namespace zipfvec
