#pragma once

#include "fasttext/contents.h"
#include "model/ngram_table.h"

namespace zipfvec::fasttext {

/// One of our models with sub-words.
struct WordVectors {
  const Settings& settings;
  Words words;
  std::span<const std::uint64_t> counts;
  std::uint64_t tokens;
  /// As fastText is to give them. Each word's own row is chosen to that end.
  MatrixView vectors;
  const NgramTable& table;
  /// The rows that it lacks are zeros.
  MatrixView outputs;
  std::int32_t rate_update = 100;
  std::int32_t word_ngrams = 1;
};

/// The rows are worked out as they are read, from tables that `owner` keeps alive.
Contents contents_of(const WordVectors& model, const std::shared_ptr<const void>& owner = {});

}  // namespace zipfvec::fasttext
