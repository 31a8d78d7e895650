#pragma once

#include <functional>
#include <span>
#include <vector>

#include "train/model.h"
#include "train/objectives.h"

namespace zipfvec {

struct Tally {
  std::uint64_t words = 0;       ///< Words read.
  std::uint64_t kept_words = 0;  ///< Those that survived sub-sampling.
  std::uint64_t examples = 0;    ///< Centre words in CBOW, pairs in skip-gram.
  double loss = 0;               ///< Summed over the examples.

  Tally& operator+=(const Tally& other) {
    words += other.words;
    kept_words += other.kept_words;
    examples += other.examples;
    loss += other.loss;
    return *this;
  }
};

/// A learning rate that moves linearly from `first` to `last`.
struct Rates {
  double first;
  double last;

  [[nodiscard]] double at(double fraction) const { return first + (last - first) * fraction; }
  /// The rates of piece `index`, of `count` equal pieces.
  [[nodiscard]] Rates piece(std::uint64_t index, std::uint64_t count) const {
    const auto whole = static_cast<double>(count);
    return {at(static_cast<double>(index) / whole), at(static_cast<double>(index + 1) / whole)};
  }
};

/// One thread's trainer of chunks: sub-sampling, windows and the two architectures.
class Worker {
 public:
  Worker(const Plan& plan, const Model& model, const Seat& seat);

  /// Takes the next chunk, and makes all its random choices depend on `random` alone.
  void load(std::span<const WordId> ids, Random random);

  /// Names every row that `train` will touch, and perhaps a few more.
  void survey(const std::function<void(Layer, std::span<const WordId>)>& claim) const;

  /// The result depends only on the chunk, the rates and the rows' values.
  Tally train(const ModelRows& rows, Rates rates);

 private:
  struct Sentence {
    int begin;
    int end;
  };

  std::uint64_t subsample(std::span<const WordId> ids, Random random);
  void resolve_inputs(Rows& rows);
  [[nodiscard]] int noise_lanes() const;
  int draw_reach(Random& random) const;
  template <class Objective>
  Tally sweep(Objective& objective, Rows& outputs, Rates rates, int lanes);

  const Plan& plan_;
  const Seat& seat_;
  std::span<const std::uint8_t> frozen_;
  Matrix discard_;
  StepQueue queue_;
  NoiseObjective noise_;
  TreeObjective tree_;
  Random random_{0};
  std::uint64_t words_read_ = 0;
  std::vector<WordId> words_;
  std::vector<Sentence> sentence_of_;
  // Each word's row; then, if any rows are frozen, where each word's update goes.
  std::vector<float*> inputs_;
};

}  // namespace zipfvec
