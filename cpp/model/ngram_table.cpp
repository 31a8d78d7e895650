#include "model/ngram_table.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"

namespace zipfvec {

Ngrams ngrams_of(const Settings& settings) {
  return {static_cast<int>(settings.min_n), static_cast<int>(settings.max_n),
          static_cast<std::uint32_t>(settings.has_subwords() ? settings.bucket : 0)};
}

NgramTable::NgramTable(Ngrams kind, std::span<const std::int32_t> row_of_bucket, MatrixView vectors)
    : ngrams(kind), row_of_bucket_(row_of_bucket), vectors_(vectors) {
  if ((row_of_bucket.empty() ? vectors.rows : row_of_bucket.size()) != ngrams.buckets)
    throw Error("the n-grams' vectors do not match the number of buckets");
}

void NgramTable::copy_bucket(std::uint32_t bucket, std::span<float> vector) const {
  const std::size_t row =
      row_of_bucket_.empty() ? bucket : static_cast<std::size_t>(row_of_bucket_[bucket]);
  if (row >= vectors_.rows) return static_cast<void>(std::ranges::fill(vector, 0));
  if (vector.size() != vectors_.columns) throw Error("the n-grams' vectors have another dimension");
  const void* const bytes = vectors_.row(row);
  std::memcpy(vector.data(), bytes, vector.size_bytes());
}

template <class Change>
void NgramTable::transform(Words words, MatrixView rows, const ThreadPool& pool,
                           const Change& change) const {
  constexpr std::size_t kWordsInTask = 1024;
  if (rows.rows != words.size()) throw Error("the vectors do not match the words");
  const auto run = [&](std::size_t begin, std::size_t end) {
    std::vector<std::uint32_t> buckets;
    std::vector<float> sum, vector(rows.columns);
    for (std::size_t word = begin; word < end; ++word) {
      ngrams.find_buckets(words[word], buckets);
      sum.assign(rows.columns, 0);
      for (const std::uint32_t bucket : buckets) {
        copy_bucket(bucket, vector);
        std::ranges::transform(sum, vector, sum.begin(), std::plus{});
      }
      float* const row = rows.row(word);
      for (std::size_t at = 0; !buckets.empty() && at < rows.columns; ++at)
        row[at] = change(row[at], sum[at], static_cast<float>(buckets.size()));
    }
  };
  words.size() <= kWordsInTask ? run(0, words.size())
                               : pool.for_ranges(words.size(), kWordsInTask, run);
}

void NgramTable::compose(Words words, MatrixView rows, double word_weight,
                         const ThreadPool& pool) const {
  const auto weight = static_cast<float>(word_weight);
  transform(words, rows, pool, [=](float own, float sum, float count) {
    return (weight * own + sum) / (weight + count);
  });
}

void NgramTable::decompose(Words words, MatrixView rows, double word_weight,
                           const ThreadPool& pool) const {
  const auto weight = static_cast<float>(word_weight);
  transform(words, rows, pool, [=](float mean, float sum, float count) {
    return (mean * (weight + count) - sum) / weight;
  });
}

}  // namespace zipfvec
