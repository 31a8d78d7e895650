#include "fasttext/rounding.h"

#include <cmath>

#include "base/error.h"

namespace zipfvec::fasttext {

float Rounding::doubt(float repetition) const {
  return 1e-5F + 1e-6F * std::sqrt(static_cast<float>(rows_)) +
         (1e-7F + 4e-8F * largest_) * repetition;
}

float Rounding::repetition() const {
  constexpr std::size_t kStride = 7;
  constexpr double kUsualWordLength = 9;
  std::array<std::uint32_t, 2048> counts{};
  double samples = 1, alike = 1;
  text_.visit([&](auto codes) {
    for (std::size_t at = 0; at + 2 < codes.size(); at += kStride, ++samples) {
      const std::uint32_t run = (codes[at] * 1021U + codes[at + 1]) * 1021U + codes[at + 2];
      alike += 2.0 * counts[run * 0x9E3779B1U >> 21]++;
    }
  });
  // Without n-grams, all runs of a word stand for one row.
  alike *= model_.dictionary->ngrams().any() ? 1 : kUsualWordLength;
  return static_cast<float>(static_cast<double>(rows_) * std::min(std::sqrt(alike) / samples, 1.0));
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
