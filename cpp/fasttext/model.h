#pragma once

#include "fasttext/dictionary.h"

namespace zipfvec::fasttext {

[[noreturn]] void throw_not_finite();

/// A classifier or word vectors. It never changes, and copies share their large parts.
struct Model {
  Model(Contents given, std::string label_prefix);

  /// With these matrices, whose rows must be as many as before.
  [[nodiscard]] Model with(StoredMatrix inputs, StoredMatrix outputs) const;
  /// With its inputs in memory as floats.
  [[nodiscard]] Model held(const ThreadPool& pool) const;

  /// The mean of these input rows, rounded at each step as in fastText. Zeros for none.
  void mean(std::span<const WordId> rows, float* found) const;
  /// An output row's product with `hidden`, rounded likewise.
  [[nodiscard]] float score(std::size_t row, const float* hidden) const;
  [[nodiscard]] std::vector<WordId> rows_of_word(std::string_view word) const;

  Contents contents;
  std::shared_ptr<const Dictionary> dictionary;
};

}  // namespace zipfvec::fasttext
