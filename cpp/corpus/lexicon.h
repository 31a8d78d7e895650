#pragma once

#include <array>
#include <functional>

#include "corpus/blob_store.h"
#include "corpus/word_index.h"

namespace zipfvec {

/// One thread's finished table of words, packed into a BlobStore and grouped by hash. A group of
/// all lexicons can be summed on its own, so exact counts need little memory and no lock.
class Lexicon {
 public:
  static constexpr std::size_t kGroups = 256;
  using Visitor = std::function<void(const WordKey& word, WordId id, std::uint64_t count)>;

  Lexicon() = default;
  Lexicon(const WordCounts& table, BlobStore& store);

  [[nodiscard]] std::size_t size() const { return size_; }
  void visit_group(std::size_t group, const BlobStore& store, const Visitor& visitor) const;

 private:
  std::array<Blob, kGroups> groups_;
  std::size_t size_ = 0;
};

/// The words that reach a count, as bytes for another process.
std::string pack_counts(const WordCounts& table, std::uint64_t min_count);
WordCounts sum_packed_counts(std::span<const std::string> packs);

}  // namespace zipfvec
