#pragma once

#include "base/matrix.h"
#include "base/parallel.h"
#include "examples/subwords.h"
#include "model/settings.h"

namespace zipfvec {

Ngrams ngrams_of(const Settings& settings);

/// The n-grams' vectors, for use outside training. They need no alignment, so a file can be used
/// where it is mapped. A bucket without a row has the vector zero.
class NgramTable {
 public:
  /// Without `row_of_bucket`, each bucket is its own row.
  NgramTable(Ngrams ngrams, std::span<const std::int32_t> row_of_bucket, MatrixView vectors);

  /// Replaces each word's own row by the word's vector. With a weight of 0, that is the vector of
  /// an unseen word.
  void compose(Words words, MatrixView rows, double word_weight, const ThreadPool& pool) const;
  /// The reverse: replaces each word's vector by the own row that gives it.
  void decompose(Words words, MatrixView rows, double word_weight, const ThreadPool& pool) const;

  void copy_bucket(std::uint32_t bucket, std::span<float> vector) const;

  const Ngrams ngrams;

 private:
  /// Sets each number of each row to `change(number, the n-grams' sum there, their count)`.
  template <class Change>
  void transform(Words words, MatrixView rows, const ThreadPool& pool, const Change& change) const;

  std::span<const std::int32_t> row_of_bucket_;
  MatrixView vectors_;
};

}  // namespace zipfvec
