#pragma once

#include <mutex>

#include "base/parallel.h"
#include "classify/alphabet.h"
#include "classify/output_layer.h"

namespace zipfvec::classify {

/// One thread's way from a text to its rows.
class RowFinder {
 public:
  /// For the words that it remembers.
  static constexpr std::size_t kMostCachedBytes = std::size_t{1} << 25;

  RowFinder() = default;
  RowFinder(const RowFinder&) = delete;
  RowFinder& operator=(const RowFinder&) = delete;
  virtual ~RowFinder() = default;

  /// Writes the weighted sum of the text's rows, and returns their number.
  virtual std::size_t add_up(Text text, float* sum) = 0;
};

struct Scored {
  std::size_t number, rows;
  /// In an aligned and padded row, which may be written to.
  std::span<float> scores;
};

/// From texts to scores: a text gives rows, and their sum goes through an output layer. Any number
/// of threads may ask.
class Predictor {
 public:
  using Use = std::function<void(const Scored&)>;

  Predictor(OutputLayer layer, std::function<std::unique_ptr<RowFinder>()> new_finder);
  Predictor(const Predictor&) = delete;
  Predictor& operator=(const Predictor&) = delete;
  ~Predictor();

  [[nodiscard]] const OutputLayer& layer() const { return layer_; }

  /// Calls `use` for each text, on the pool's threads if there are many.
  void score(std::span<const Text> texts, const ThreadPool& pool, const Use& use) const;
  void with_finder(const std::function<void(RowFinder&)>& use) const;

 private:
  struct Desk;

  [[nodiscard]] std::unique_ptr<Desk> take_desk() const;
  void give_back(std::unique_ptr<Desk> desk) const;
  void score_range(Desk& desk, std::span<const Text> texts, std::size_t begin, std::size_t end,
                   const Use& use) const;

  OutputLayer layer_;
  std::function<std::unique_ptr<RowFinder>()> new_finder_;
  mutable std::mutex mutex_;
  mutable std::vector<std::unique_ptr<Desk>> free_desks_;
};

}  // namespace zipfvec::classify
