#include "examples/subwords.h"

#include <algorithm>
#include <tuple>

#include "base/error.h"
#include "base/os/machine.h"
#include "base/random.h"

namespace zipfvec {
namespace {

/// A bucket that needs a row. Those that differ only in `bucket` share it.
struct BucketUse {
  std::uint32_t bucket;
  std::int32_t earlier_row;
  std::uint64_t count = 0;
  std::uint64_t words = 0;  ///< A fingerprint of the words that have it.

  [[nodiscard]] auto rank() const { return std::tuple(~count, words, earlier_row); }
};

}  // namespace

NgramLayout::NgramLayout(Ngrams ngrams, Words words, std::span<const std::uint64_t> counts,
                         std::span<const std::int32_t> earlier) {
  if (counts.size() != words.size() || (!earlier.empty() && earlier.size() != ngrams.buckets))
    throw Error("the n-grams do not match the vocabulary and settings");
  require_memory(4.0 * ngrams.buckets, concat(ngrams.buckets, " buckets"));
  row_of_bucket.assign(ngrams.buckets, kNoRow);
  std::vector<BucketUse> uses;
  const auto use_of = [&](std::uint32_t bucket) -> BucketUse& {
    std::int32_t& place = row_of_bucket[bucket];
    if (place == kNoRow) {
      place = static_cast<std::int32_t>(uses.size());
      uses.push_back({bucket, earlier.empty() ? kNoRow : earlier[bucket]});
    }
    return uses[static_cast<std::size_t>(place)];
  };
  for (std::uint32_t bucket = 0; bucket < earlier.size(); ++bucket) {
    if (earlier[bucket] != kNoRow) use_of(bucket);
  }
  std::vector<std::uint32_t> buckets;
  for (std::size_t word = 0; word < words.size(); ++word) {
    ngrams.find_buckets(words[word], buckets);
    const std::uint64_t mark = Random(word).next();
    for (const std::uint32_t bucket : buckets) {
      BucketUse& use = use_of(bucket);
      use.count += counts[word];
      use.words += mark;
    }
  }
  std::ranges::sort(uses, {}, &BucketUse::rank);
  for (std::size_t at = 0; at < uses.size(); ++at) {
    if (at == 0 || uses[at].rank() != uses[at - 1].rank()) sources.push_back(uses[at].earlier_row);
    row_of_bucket[uses[at].bucket] = static_cast<std::int32_t>(sources.size() - 1);
  }
}

Subwords::Subwords(Ngrams ngrams, Words words, std::span<const std::int32_t> row_of_bucket,
                   double word_weight) {
  if (row_of_bucket.size() != ngrams.buckets) throw Error("the n-grams do not match the settings");
  for (const std::int32_t row : row_of_bucket)
    row_count_ = std::max(row_count_, static_cast<std::size_t>(row + 1));
  std::vector<std::uint32_t> found;
  for (const std::string_view word : words) {
    ngrams.find_buckets(word, found);
    for (std::uint32_t& bucket : found) {
      if (row_of_bucket[bucket] < 0) throw Error("the n-grams do not match the vocabulary");
      bucket = static_cast<std::uint32_t>(row_of_bucket[bucket]);
    }
    std::ranges::sort(found);
    const double each = 1 / (word_weight + static_cast<double>(found.size()));
    rows_.push_back(0);
    weights_.push_back(static_cast<float>(word_weight * each));
    for (auto first = found.begin(); first != found.end();) {
      const auto end = std::upper_bound(first, found.end(), *first);
      rows_.push_back(*first);
      weights_.push_back(static_cast<float>(static_cast<double>(end - first) * each));
      first = end;
    }
    starts_.push_back(rows_.size());
  }
}

}  // namespace zipfvec
