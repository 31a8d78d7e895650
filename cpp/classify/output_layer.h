#pragma once

#include <span>
#include <vector>

#include "classify/weigher.h"

namespace zipfvec::classify {

/// From sums of rows to the labels' scores. A label has a vector, or else a column of its own.
class OutputLayer {
 public:
  /// Each label's score starts at its offset.
  OutputLayer(std::span<const float> offsets, std::size_t columns, bool has_vectors);
  /// `vectors` has a row for each label, or none.
  OutputLayer(std::span<const float> offsets, std::size_t columns, MatrixView vectors);

  [[nodiscard]] std::size_t labels() const { return offsets_.size(); }
  [[nodiscard]] std::size_t columns() const { return has_vectors() ? transposed_.rows : labels(); }
  [[nodiscard]] bool has_vectors() const { return transposed_.rows > 0; }

  /// Takes a copy of each label's vector.
  void load(std::span<float* const> vectors);
  /// Each row of `sums` gives one of `scores`, which has Matrix's layout.
  void score(MatrixView sums, MatrixView scores) const;

 private:
  const Kernels& kernels_;
  std::vector<float> offsets_;
  Matrix transposed_;
};

/// One thread's room for scoring a few texts at once.
class Scorer {
 public:
  static constexpr std::size_t kMostTexts = 48;

  explicit Scorer(const OutputLayer& layer)
      : layer_(layer), sums_(kMostTexts, layer.columns()), scores_(kMostTexts, layer.labels()) {}

  /// Where the sum of the next text's rows is to go.
  float* next_sum() { return sums_.row(count_++); }
  /// A row for each sum since the last call. Good until the next.
  MatrixView scores();

 private:
  const OutputLayer& layer_;
  Matrix sums_, scores_;
  std::size_t count_ = 0;
};

/// One thread's room for summing a bag's rows.
class BagAdder {
 public:
  explicit BagAdder(MatrixView rows);

  void add_up(Bag bag, float* sum);

 private:
  const Kernels& kernels_;
  MatrixView rows_;
  std::vector<float*> addresses_;
};

}  // namespace zipfvec::classify
