#pragma once

#include <mutex>

#include "base/parallel.h"
#include "classify/alphabet.h"
#include "classify/output_layer.h"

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

/// A trained model's answers. Any number of threads may ask. Its arguments must outlive it.
class Predictor {
 public:
  Predictor(const Alphabet& alphabet, const Features& features, MatrixView rows, MatrixView vectors,
            std::span<const float> offsets, Calibration calibration);
  Predictor(const Predictor&) = delete;
  Predictor& operator=(const Predictor&) = delete;
  ~Predictor();

  [[nodiscard]] std::size_t labels() const { return layer_.labels(); }

  void probabilities(std::span<const Text> texts, MatrixView found, const ThreadPool& pool) const;
  /// They add up to the label's score, less its offset.
  [[nodiscard]] std::vector<Push> pushes(Text text, std::size_t label) const;

 private:
  class Desk;

  [[nodiscard]] std::unique_ptr<Desk> take_desk() const;
  void give_back(std::unique_ptr<Desk> desk) const;
  void answer(std::span<const Text> texts, MatrixView found) const;

  const Alphabet& alphabet_;
  const Features& features_;
  MatrixView rows_, vectors_;
  OutputLayer layer_;
  Calibration calibration_;
  mutable std::mutex mutex_;
  mutable std::vector<std::unique_ptr<Desk>> free_desks_;
};

}  // namespace zipfvec::classify
