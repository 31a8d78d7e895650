#include "corpus/builder.h"

#include <algorithm>

#include "base/error.h"

namespace zipfvec {

Choice choose_words(const Counter& count, const Selection& selection) {
  std::uint64_t min_count = std::max<std::uint64_t>(selection.min_count, 1);
  const bool by_count_alone = !selection.rule && selection.known == nullptr;
  Vocabulary counted = count(by_count_alone ? min_count : 1);
  if (selection.most_words && *selection.most_words < counted.size()) {
    min_count = std::max(min_count, counted.counts[*selection.most_words] + 1);
  } else if (by_count_alone) {
    return {std::move(counted), min_count};
  }

  Vocabulary chosen;
  chosen.line_ends = counted.line_ends;
  chosen.top_count = counted.top_count;
  for (std::size_t id = 0; selection.known != nullptr && id < selection.known->size(); ++id)
    chosen.add(WordKey(selection.known->word(id)), 0);
  for (std::size_t id = 0; id < counted.size(); ++id) {
    const WordKey word(counted.words.word(id));
    const std::uint64_t seen = counted.counts[id];
    const auto verdict = selection.rule ? selection.rule(word.text, seen, min_count) : std::nullopt;
    if (verdict.value_or(seen >= min_count || chosen.words.find(word) != kNoWord))
      chosen.add(word, seen);
  }
  return {std::move(chosen), min_count};
}

void require_trainable(const CorpusTotals& totals, const Vocabulary& vocabulary,
                       std::uint64_t min_count, const std::string& name) {
  const char* const cause = totals.tokens == 0       ? "it is empty"
                            : vocabulary.size() == 0 ? "no word reaches min_count"
                            : vocabulary.size() == 1 ? "the vocabulary has only one word"
                            : totals.words == totals.sentences
                                ? "no line has two words of the vocabulary"
                                : nullptr;
  if (cause == nullptr) return;
  throw NothingToTrainError("cannot train on ", name, ": ", cause, " (", totals.tokens,
                            " tokens seen, top count ", vocabulary.top_count, ", min_count ",
                            min_count, ")");
}

}  // namespace zipfvec
