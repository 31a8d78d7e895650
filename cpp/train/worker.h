#pragma once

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

  /// The result depends only on the arguments and on the rows' values.
  Tally train(std::span<const WordId> ids, const ModelRows& rows, Rates rates, Random random);

 private:
  struct Sentence {
    int begin;
    int end;
  };

  std::uint64_t subsample(std::span<const WordId> ids, Random random);
  void resolve_inputs(Rows& rows);
  template <class Objective>
  Tally sweep(Objective& objective, Rows& outputs, Rates rates, Random random);

  const Plan& plan_;
  std::span<const std::uint8_t> frozen_;
  Matrix discard_;
  StepQueue queue_;
  NoiseObjective noise_;
  TreeObjective tree_;
  std::vector<WordId> words_;
  std::vector<Sentence> sentence_of_;
  // Each word's row; then, if any rows are frozen, where each word's update goes.
  std::vector<float*> inputs_;
};

}  // namespace zipfvec
