#pragma once

#include "fasttext/model.h"

namespace zipfvec::fasttext {

/// How far fastText's rounding can move a text's scores from ours. It adds the rows one by one as
/// floats, and errs the same way each time that a row comes again.
class Rounding {
 public:
  /// `largest` is the size of the largest score.
  Rounding(const Model& model, Text text, std::size_t rows, float largest)
      : model_(model), text_(text), rows_(rows), largest_(largest) {}

  /// Whether `shows(doubt)` holds for the most that a score may be off by. The text is then summed
  /// as in fastText. False all the same if the model's file has changed, which must stop no answer.
  template <class Shows>
  bool matters(const Shows& shows) {
    return shows(doubt(static_cast<float>(rows_))) && shows(doubt(repetition())) && sum_exactly();
  }
  /// The same for a smooth function of the scores, of which this is the highest value.
  bool matters_to(float probability) {
    return matters([=](float most) { return probability * (1 - probability) * most > kUnseen; });
  }

  /// Whether it does to any probability.
  [[nodiscard]] bool may_matter() const { return doubt(static_cast<float>(rows_)) / 4 > kUnseen; }

  // Once it matters:
  [[nodiscard]] std::span<const float> mean() const { return mean_; }
  [[nodiscard]] float score(std::size_t row) const;

 private:
  /// In a probability. The doubt itself has a wide margin.
  static constexpr float kUnseen = 1e-4F;

  [[nodiscard]] float doubt(float repetition) const;
  /// The root of the sum of the squares of how often each row comes, judged by how often
  /// runs of three characters do.
  [[nodiscard]] float repetition() const;
  bool sum_exactly();

  const Model& model_;
  Text text_;
  std::size_t rows_;
  float largest_;
  std::vector<float> mean_;
};

}  // namespace zipfvec::fasttext
