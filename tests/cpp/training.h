#pragma once

#include <cmath>

#include "helpers.h"
#include "model/ngram_table.h"
#include "train/trainer.h"
#include "train/word2vec.h"

namespace zipfvec {

inline Subwords subwords_of(const Vocabulary& vocabulary, const Settings& settings) {
  std::vector<std::string_view> words;
  for (std::size_t id = 0; id < vocabulary.size(); ++id) words.push_back(vocabulary.words.word(id));
  const Ngrams ngrams = ngrams_of(settings);
  return {ngrams, words, NgramLayout(ngrams, words, vocabulary.counts).row_of_bucket, 1};
}

inline Settings on_floats(Settings settings) {
  settings.precision = "float32";
  return settings;
}

/// A new word2vec model of a text, with uniform noise. Its rows stay floats, for tests to read.
struct Trainee {
  Trainee(const Encoded& text, const Settings& settings)
      : corpus(text.corpus),
        method(word2vec_plan(on_floats(settings), text.vocabulary.counts,
                             std::vector<double>(text.vocabulary.size(), 1), {},
                             subwords_of(text.vocabulary, settings))),
        trainer(method),
        model(trainer.model().tables()) {
    for (std::size_t table = 0; table < model.size(); ++table)
      trainer.model().start(table, method.plan.shapes[table], 1);
  }

  Tally train(std::uint64_t parts = 1) {
    Tally tally;
    for (std::uint64_t part = 0; part < parts; ++part)
      tally += trainer.train(corpus, {1, {0.025, 0}, part, part + 1, parts}, [](const Tally&) {});
    return tally;
  }

  [[nodiscard]] std::vector<float> weights() const {
    std::vector<float> all;
    for (const Table& table : model) all.insert(all.end(), table.data, table.row(table.rows));
    return all;
  }

  const Corpus& corpus;
  Word2Vec method;
  Trainer trainer;
  Model model;
};

inline double distance(MatrixView a, MatrixView b, std::size_t row) {
  double square = 0;
  for (std::size_t at = 0; at < a.columns; ++at)
    square += std::pow(a.row(row)[at] - b.row(row)[at], 2);
  return std::sqrt(square);
}

}  // namespace zipfvec
