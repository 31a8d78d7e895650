#include "model/unseen_words.h"

#include <algorithm>
#include <vector>

#include "base/error.h"

namespace zipfvec {
namespace {

void add_scaled(std::span<float> sum, float weight, const float* row) {
  std::transform(sum.begin(), sum.end(), row, sum.begin(),
                 [=](float a, float b) { return a + weight * b; });
}

}  // namespace

void fit_unseen_words(const Settings& settings, const Subwords& subwords, MatrixView inputs,
                      MatrixView outputs, MatrixView ngrams) {
  constexpr int kSweeps = 3;
  if (subwords.row_count() == 0 || (settings.add_context == 0 && settings.word_weight == 1)) return;
  const auto words = static_cast<WordId>(subwords.word_count());
  if (inputs.rows != words || ngrams.rows != subwords.row_count() ||
      (settings.add_context != 0 && outputs.rows != words)) {
    throw Error("the weights do not match the vocabulary and settings");
  }
  const auto own = [&](WordId word) { return std::span(inputs.row(word), inputs.columns); };
  const auto add_ngrams = [&](std::span<float> sum, WordId word, float factor) {
    for (std::size_t part = 1; const WordId row : subwords.ngram_rows(word))
      add_scaled(sum, factor * subwords.weights(word)[part++], ngrams.row(row));
  };
  // Meanwhile, the own rows hold the composed words.
  std::vector<float> sharers(ngrams.rows), error(inputs.columns);
  for (WordId word = 0; word < words; ++word) {
    for (float& value : own(word)) value *= subwords.weights(word)[0];
    add_ngrams(own(word), word, 1);
    for (const WordId row : subwords.ngram_rows(word)) ++sharers[row];
  }
  // In a sweep, an n-gram moves by the mean error of the words that have it.
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    for (WordId word = 0; word < words; ++word) {
      if (subwords.ngram_rows(word).empty()) continue;
      std::ranges::copy(own(word), error.begin());
      if (settings.add_context != 0)
        add_scaled(error, static_cast<float>(settings.add_context), outputs.row(word));
      add_ngrams(error, word, -1 / (1 - subwords.weights(word)[0]));
      for (const WordId row : subwords.ngram_rows(word))
        add_scaled({ngrams.row(row), ngrams.columns}, 1 / sharers[row], error.data());
    }
  }
  for (WordId word = 0; word < words; ++word) {
    add_ngrams(own(word), word, -1);
    for (float& value : own(word)) value /= subwords.weights(word)[0];
  }
}

}  // namespace zipfvec
