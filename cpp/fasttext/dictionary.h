#pragma once

#include <bit>

#include "examples/ngrams.h"
#include "fasttext/contents.h"
#include "fasttext/splitter.h"

namespace zipfvec::fasttext {

constexpr std::uint32_t hash_of(std::string_view word) {
  std::uint32_t hash = kEmptyHash;
  for (const char byte : word) hash = hash_with(hash, byte);
  return hash;
}

/// From hashes to buckets, and to the rows of those that have one.
class Buckets {
 public:
  /// Without `kept`, each bucket is its own row.
  Buckets(std::uint32_t count, const std::vector<KeptBucket>* kept);

  [[nodiscard]] std::uint32_t count() const { return count_; }

  /// hash % count, without a division.
  [[nodiscard]] std::uint32_t bucket_of(std::uint64_t hash) const {
    const std::uint64_t rest =
        hash - static_cast<std::uint64_t>(static_cast<Uint128>(hash) * inverse_ >> 64) * count_;
    return static_cast<std::uint32_t>(rest >= count_ ? rest - count_ : rest);
  }

  /// Or kNoWord.
  [[nodiscard]] WordId row_of(std::uint32_t bucket) const {
    if (groups_.as<Group>() == nullptr) return bucket;
    const Group group = groups_.as<Group>()[bucket / 32];
    const std::uint32_t bit = 1U << bucket % 32;
    if ((group.bits & bit) == 0) return kNoWord;
    const WordId rank = group.earlier + std::popcount(group.bits & (bit - 1));
    return rows_.empty() ? rank : rows_[rank];
  }

 private:
  /// A bit for each of 32 buckets, so that all of them fit a core's cache.
  struct Group {
    std::uint32_t bits, earlier;
  };

  std::uint32_t count_;
  std::uint64_t inverse_;
  Pages groups_;
  std::vector<WordId> rows_;  // Empty if they rise with the buckets.
};

/// A text, as fastText reads it.
struct Line {
  std::vector<WordId> rows, labels;
};

/// Which input rows a text's tokens give.
class Dictionary {
 public:
  Dictionary(const Contents& contents, std::string label_prefix);

  [[nodiscard]] const WordIndex& entries() const { return entries_->words; }
  [[nodiscard]] const Ngrams& ngrams() const { return ngrams_; }
  [[nodiscard]] const Buckets& buckets() const { return buckets_; }
  [[nodiscard]] const std::string& label_prefix() const { return label_prefix_; }
  [[nodiscard]] bool has_phrases() const { return phrase_words_ > 1; }

  // Below, `id` is the token's among the entries, or kNoWord.

  [[nodiscard]] bool is_known_word(WordId id) const { return id < words_; }
  /// A label gives no rows, and is no part of a phrase.
  [[nodiscard]] bool is_label(std::string_view token, WordId id) const {
    return id >= words_ && (id != kNoWord || token.starts_with(label_prefix_));
  }
  [[nodiscard]] WordId label_of(WordId id) const { return id == kNoWord ? id : id - words_; }

  /// Calls `use(row)` for a word's own row, and for those of its n-grams.
  template <class Use>
  void for_word_rows(std::string_view token, WordId id, std::string& scratch,
                     const Use& use) const {
    if (id < words_) use(id);
    ngrams_.for_each(token, scratch, [&](std::uint32_t hash, std::string_view) {
      if (const WordId row = buckets_.row_of(buckets_.bucket_of(hash)); row != kNoWord)
        use(words_ + row);
    });
  }

  /// Calls `use(row, first word, last word)` for the word n-grams of the words with these hashes.
  template <class Use>
  void for_phrase_rows(std::span<const std::uint32_t> hashes, const Use& use) const {
    const auto widened = [&](std::size_t at) {
      return static_cast<std::uint64_t>(static_cast<std::int32_t>(hashes[at]));
    };
    const auto extended = [&](std::uint64_t hash, std::size_t first, std::size_t last) {
      hash = hash * 116'049'371 + widened(last);
      if (const WordId row = buckets_.row_of(buckets_.bucket_of(hash)); row != kNoWord)
        use(words_ + row, first, last);
      return hash;
    };
    for (std::size_t first = 0; has_phrases() && first + 1 < hashes.size(); ++first) {
      std::uint64_t hash = extended(widened(first), first, first + 1);
      for (std::size_t size = 2; size < phrase_words_ && first + size < hashes.size(); ++size)
        hash = extended(hash, first, first + size);
    }
  }

  /// The plain way, which lists the rows in fastText's order.
  [[nodiscard]] Line read(Text text, Splitter& splitter) const;

 private:
  std::shared_ptr<const WordCounts> entries_;
  WordId words_;
  std::string label_prefix_;
  Ngrams ngrams_;
  std::size_t phrase_words_;
  Buckets buckets_;
};

}  // namespace zipfvec::fasttext
