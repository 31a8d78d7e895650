#pragma once

#include <optional>

#include "classify/alphabet.h"
#include "classify/weigher.h"
#include "corpus/raw_corpus.h"
#include "train/pieces.h"

namespace zipfvec::classify {

/// The texts that a classifier trains on, as ids of words. An empty text keeps its place.
struct TrainingTexts {
  explicit TrainingTexts(RawCorpus& raw);

  [[nodiscard]] Cut cut(std::size_t workers) const;
  /// Calls `visit(number, words)` for each, in an order that strides across them.
  void for_each(const std::function<void(std::uint64_t, std::span<const WordId>)>& visit,
                const ThreadPool& pool) const;
  /// A hash of each text's words.
  [[nodiscard]] std::vector<std::uint64_t> digests(const ThreadPool& pool) const;

  std::size_t count;
  Vocabulary vocabulary;
  Corpus corpus;
};

/// Adds a line for each text, on all threads. `add_words` gives a text's words to the writer.
void add_texts(RawCorpus& raw, std::span<const Text> texts,
               const std::function<void(Text, RawCorpus::Writer&, int thread)>& add_words);
void add_texts(RawCorpus& raw, const Alphabet& alphabet, std::span<const Text> texts);

/// Adds made-up texts. Each has the features of the next `length` keys.
void add_made_up(RawCorpus& raw, std::span<const FeatureKey> keys, std::size_t length);

/// One thread's way from a training text to its bag. Words that are not `common` are looked up
/// each time, so that a text's one-off codes take no memory.
class TextWeigher {
 public:
  TextWeigher(const TrainingTexts& texts, const Features& features, const Words& common)
      : spellings_(texts.vocabulary.words),
        common_(common),
        words_(features, &common),
        weigher_(features) {}

  Bag weigh(std::span<const WordId> text);

 private:
  const WordIndex& spellings_;
  const Words& common_;
  Words words_;
  Weigher weigher_;
  std::vector<WordId> ids_;
};

Words common_words(const TrainingTexts& texts, const Features& features);

}  // namespace zipfvec::classify
