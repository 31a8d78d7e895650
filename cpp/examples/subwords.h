#pragma once

#include "base/limits.h"
#include "examples/ngrams.h"

namespace zipfvec {

inline constexpr std::int32_t kNoRow = -1;

/// Which row of the n-gram table each bucket has. A bucket that no word has had needs none.
/// Buckets that occur in exactly the same words always move together, so they share one.
struct NgramLayout {
  std::vector<std::int32_t> row_of_bucket;
  /// For each row, the busiest first: the earlier row that it starts as, or kNoRow.
  std::vector<std::int32_t> sources;

  /// `earlier` is empty, or the `row_of_bucket` of a table whose values are to be kept.
  NgramLayout(Ngrams ngrams, Words words, std::span<const std::uint64_t> counts,
              std::span<const std::int32_t> earlier = {});
};

/// Each word as a weighted mean of its own row and rows of the n-gram table.
class Subwords {
 public:
  Subwords() = default;
  /// A word's own row weighs as much as `word_weight` n-grams.
  Subwords(Ngrams ngrams, Words words, std::span<const std::int32_t> row_of_bucket,
           double word_weight);

  [[nodiscard]] std::size_t word_count() const { return starts_.size() - 1; }
  [[nodiscard]] std::size_t row_count() const { return row_count_; }
  /// The first stands for the word's own row. As a row of the n-gram table, it is the busiest.
  [[nodiscard]] std::span<const WordId> rows(WordId word) const { return part_of(rows_, word); }
  [[nodiscard]] std::span<const WordId> ngram_rows(WordId word) const {
    return rows(word).subspan(1);
  }
  [[nodiscard]] std::span<const float> weights(WordId word) const {
    return part_of(weights_, word);
  }

  /// Writes a word's vector, which without sub-words is its own row. The tables `read` a row into
  /// padded floats: `sum` and `scratch`.
  template <class Table>
  void compose(WordId word, const Table& own, const Table& ngrams, std::span<float> sum,
               float* scratch) const {
    own.read(word, sum.data());
    if (row_count() == 0) return;
    const std::span shares = weights(word);
    for (float& value : sum) value *= shares[0];
    for (std::size_t part = 1; const WordId row : ngram_rows(word)) {
      ngrams.read(row, scratch);
      for (std::size_t at = 0; at < sum.size(); ++at) sum[at] += shares[part] * scratch[at];
      ++part;
    }
  }

 private:
  template <class T>
  [[nodiscard]] std::span<const T> part_of(const std::vector<T>& all, WordId word) const {
    return {all.data() + starts_[word], starts_[word + 1] - starts_[word]};
  }

  std::size_t row_count_ = 0;
  std::vector<std::size_t> starts_{0};
  std::vector<WordId> rows_;
  std::vector<float> weights_;
};

}  // namespace zipfvec
