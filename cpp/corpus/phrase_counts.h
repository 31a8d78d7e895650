#pragma once

#include <array>
#include <functional>

#include "corpus/pair_counts.h"
#include "corpus/phrase_set.h"
#include "corpus/raw_corpus.h"

namespace zipfvec {

/// What is known of a candidate phrase.
struct Evidence {
  double first_count;
  double last_count;
  double phrase_count;
  double min_count;
  double tokens;
  double entries;  ///< Distinct words and candidates.
};

using PhraseScore = std::function<double(const Evidence&)>;

/// "word2phrase"; "default", which is gensim's variant of it; or "npmi".
PhraseScore phrase_score(std::string_view name);

/// The counts of words and of adjacent pairs, which more text can add to.
class PhraseCounts {
 public:
  PhraseCounts(std::vector<std::string> connectors, std::string delimiter);

  /// Counts `raw`, and returns it encoded by `words()`, with its blank lines.
  Corpus add(RawCorpus& raw);
  /// The same, but an interruption leaves the counts as they were.
  void add_or_keep(RawCorpus& raw);
  /// Adds counts that `words()` and `visit_pairs` gave earlier to an empty table.
  void restore(const WordCounts& words, std::span<const Pair> pairs, std::uint64_t tokens);

  /// The candidates seen at least `fewest` times that score above `threshold`.
  [[nodiscard]] PhraseSet select(const PhraseScore& score, double threshold,
                                 std::uint64_t min_count, std::uint64_t fewest) const;

  /// Connectors have no count. Nor has the left side of a pair that has connectors: "bank\nof".
  [[nodiscard]] const WordCounts& words() const { return words_; }
  [[nodiscard]] std::uint64_t tokens() const { return tokens_; }

  template <class Visitor>
  void visit_pairs(const Visitor& visitor) const {
    for (const PairCounts& shard : pairs_) {
      for (const Pair& pair : shard.slots()) {
        if (pair.count != 0) visitor(pair);
      }
    }
  }

 private:
  static constexpr std::size_t kShards = 16;

  [[nodiscard]] std::string phrase_of(WordId left, WordId right) const;
  [[nodiscard]] std::vector<std::uint8_t> find_ambiguous_words() const;

  std::vector<std::string> connectors_;
  std::string delimiter_;
  WordCounts words_;  // The connectors come first.
  std::size_t connector_count_;
  std::array<PairCounts, kShards> pairs_;
  std::uint64_t tokens_ = 0;
};

}  // namespace zipfvec
