#pragma once

#include "classify/predictor.h"

namespace zipfvec::classify {

/// From scores to probabilities.
struct Calibration {
  static constexpr float kKnee = -0.7F;

  /// With one label to a text, the logits go through a softmax. Otherwise each has a sigmoid.
  bool is_exclusive;
  /// A logit's slopes by the score: below kKnee, from there to 0, and above. Then its value at 0.
  std::array<float, 4> curve;
  std::vector<float> shares;  ///< What a text without a known feature gets.

  void apply(std::span<const float> scores, float* probabilities) const;
};

/// A word's place in its text, and what it adds to a label's score there.
struct Push {
  std::size_t start, end;
  WordId word;  ///< The same wherever the word stands.
  float amount;
};

/// The answers of a classifier that was trained here. Its arguments must outlive it.
class CalibratedLabeller {
 public:
  CalibratedLabeller(const Alphabet& alphabet, const Features& features, MatrixView rows,
                     MatrixView vectors, std::span<const float> offsets, Calibration calibration);

  [[nodiscard]] std::size_t labels() const { return predictor_.layer().labels(); }

  void probabilities(std::span<const Text> texts, MatrixView found, const ThreadPool& pool) const;
  /// They add up to the label's score, less its offset.
  [[nodiscard]] std::vector<Push> pushes(Text text, std::size_t label) const;

 private:
  class Finder;

  [[nodiscard]] std::vector<Push> pushes(Finder& finder, Text text, std::size_t label) const;

  const Alphabet& alphabet_;
  const Features& features_;
  MatrixView rows_, vectors_;
  Calibration calibration_;
  Predictor predictor_;
};

}  // namespace zipfvec::classify
