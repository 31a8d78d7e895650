#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>

namespace zipfvec {

struct Tally {
  std::uint64_t words = 0;       ///< Words read.
  std::uint64_t kept_words = 0;  ///< Those that survived sub-sampling.
  std::uint64_t examples = 0;    ///< Centre words in CBOW, pairs in skip-gram.
  double loss = 0;               ///< Summed over the examples.
  int workers = 0;               ///< The threads that shared the work.
  bool is_int16 = false;         ///< Whether it ended on 16-bit rows.

  [[nodiscard]] double mean_loss() const {
    return loss / static_cast<double>(std::max<std::uint64_t>(examples, 1));
  }

  Tally& operator+=(const Tally& other) {
    words += other.words;
    kept_words += other.kept_words;
    examples += other.examples;
    loss += other.loss;
    workers = std::max(workers, other.workers);
    is_int16 |= other.is_int16;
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

/// One pass over the corpus, or the parts [begin, end) of its equal `parts`.
struct Pass {
  /// Picks the random numbers: the same pass of the same model repeats exactly.
  std::uint64_t number = 0;
  /// Over the whole pass.
  Rates rates{};
  std::uint64_t begin = 0;
  std::uint64_t end = 1;
  std::uint64_t parts = 1;
  /// Whether this is the first epoch of its run, and whether the last.
  bool opens_run = true;
  bool closes_run = true;
  double run_rate = rates.first;  ///< The run's first.
};

/// Several epochs, over which the rate falls.
struct Run {
  std::uint64_t epochs;
  Rates rates;
  /// The epochs that the model was trained for before.
  std::uint64_t earlier_epochs = 0;

  [[nodiscard]] Pass pass(std::uint64_t epoch) const {
    return {.number = earlier_epochs + epoch,
            .rates = rates.piece(epoch, epochs),
            .opens_run = epoch == 0,
            .closes_run = epoch + 1 == epochs,
            .run_rate = rates.first};
  }
};

/// Called on the calling thread about every 50 ms with the pass's work so far. It cancels the pass
/// by throwing.
using Report = std::function<void(const Tally&)>;

}  // namespace zipfvec
