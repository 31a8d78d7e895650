#include "corpus/vocabulary.h"

#include <algorithm>
#include <limits>

#include "base/error.h"
#include "base/text.h"
#include "io/word_table.h"

namespace zipfvec {

Vocabulary rank_words(std::span<const WordCounts> tables, std::uint64_t min_count) {
  Vocabulary vocabulary;
  std::vector<std::pair<std::uint64_t, std::string_view>> kept;
  for (const WordCounts& table : tables) {
    for (std::size_t id = 0; id < table.size(); ++id) {
      vocabulary.top_count = std::max(vocabulary.top_count, table.counts[id]);
      if (table.counts[id] >= min_count) kept.emplace_back(table.counts[id], table.words.word(id));
    }
  }
  std::sort(kept.begin(), kept.end(), [](const auto& a, const auto& b) {
    return a.first != b.first ? a.first > b.first : a.second < b.second;
  });
  for (const auto& [count, word] : kept) vocabulary.add(WordKey(word), count);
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
