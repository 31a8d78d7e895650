#pragma once

#include <functional>
#include <optional>

#include "corpus/raw_corpus.h"

// The one vocabulary builder: from counted text to the words of a model, and the text as their ids.

namespace zipfvec {

/// Gives the words that reach a count, by falling count.
using Counter = std::function<Vocabulary(std::uint64_t min_count)>;

struct Selection {
  /// Keeps or drops a word whatever its count, or gives nothing to leave it to `min_count`.
  using Rule = std::function<std::optional<bool>(std::string_view word, std::uint64_t count,
                                                 std::uint64_t min_count)>;

  std::uint64_t min_count = 1;
  /// As in gensim, words of equal count stay or go together, so fewer may be left.
  std::optional<std::size_t> most_words = std::nullopt;
  Rule rule = {};
  /// The words that the model has already. They come first, in their order, however rare they are.
  const WordIndex* known = nullptr;
};

struct Choice {
  /// With the counts of this text alone.
  Vocabulary vocabulary;
  /// Raised if `most_words` asked for that.
  std::uint64_t min_count;
};

Choice choose_words(const Counter& count, const Selection& selection);

/// Throws, with the figures that explain it, if the corpus has no pair of words to learn from.
void require_trainable(const CorpusTotals& totals, const Vocabulary& vocabulary,
                       std::uint64_t min_count, const std::string& name);

}  // namespace zipfvec
