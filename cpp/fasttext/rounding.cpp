#include "fasttext/rounding.h"

#include <cmath>

#include "base/error.h"

namespace zipfvec::fasttext {

float Rounding::doubt(float repetition) const {
  return 1e-5F + 1e-6F * std::sqrt(static_cast<float>(rows_)) +
         (1e-7F + 4e-8F * largest_) * repetition;
}

float Rounding::repetition() const {
  constexpr std::uint32_t kStride = 11, kLongWord = 32;
  const Dictionary& dictionary = *model_.dictionary;
  std::array<std::uint32_t, 1024> counts{};
  std::string scratch;
  std::size_t seen = 0;
  Splitter().split(text_, dictionary.entries(), [&](std::span<const WordKey> tokens) {
    for (const WordKey& token : tokens) {
      const std::uint32_t times = token.text.size() > kLongWord ? 1 : kStride;
      if (seen++ % kStride != 0 && times > 1) continue;
      counts[token.hash % counts.size()] += times;
      dictionary.ngrams().for_each(token.text, scratch, [&](std::uint32_t hash, std::string_view) {
        counts[hash % counts.size()] += times;
      });
    }
  });
  double squares = 0;
  for (const double count : counts) squares += count * count;
  return static_cast<float>(std::sqrt(squares * std::max(model_.contents.header.word_ngrams, 1)));
}

bool Rounding::sum_exactly() {
  mean_.resize(model_.contents.inputs.columns);
  Splitter splitter;
  const Line line = model_.dictionary->read(text_, splitter);
  try {
    model_.mean(line.rows, mean_.data());
  } catch (const std::runtime_error&) {
    return false;
  }
  return true;
}

float Rounding::score(std::size_t row) const {
  const float score = model_.score(row, mean_.data());
  if (!std::isfinite(score)) throw_not_finite();
  return score;
}

}  // namespace zipfvec::fasttext
