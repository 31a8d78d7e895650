#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "base/limits.h"
#include "corpus/blob_store.h"

namespace zipfvec {

inline constexpr WordId kSentenceEnd = 0xFFFF'FFFF;

struct CorpusTotals {
  std::uint64_t tokens = 0;     ///< Every token of the text.
  std::uint64_t words = 0;      ///< The tokens that have an id.
  std::uint64_t sentences = 0;  ///< The sentences with such a token.
  std::uint64_t id_bound = 0;   ///< Above every id.
};

/// Whole sentences, each followed by its kSentenceEnd.
struct Texts {
  /// The first one's number. It counts blank ones only if Encoding::keep_blank_lines kept them.
  std::uint64_t first;
  std::span<const WordId> ids;
};

/// A corpus as one sequence of ids, in which each sentence is followed by one kSentenceEnd.
/// It is the same sequence however the text was split into files, blocks or threads.
class Corpus {
 public:
  Corpus(std::shared_ptr<const BlobStore> store, const std::vector<Blob>& blobs,
         CorpusTotals totals);

  [[nodiscard]] std::uint64_t size() const { return starts_.back(); }
  [[nodiscard]] const CorpusTotals& totals() const { return totals_; }
  [[nodiscard]] std::uint64_t spilled_bytes() const { return store_->spilled_bytes(); }

  /// Replaces `ids` by up to `count` ids from position `first`. Safe on many threads.
  void read(std::uint64_t first, std::size_t count, std::vector<WordId>& ids) const;

  /// The ids of chunk `index`. Chunks of about `length` ids partition the corpus, and end at a
  /// sentence end if one is near.
  std::span<const WordId> read_chunk(std::uint64_t index, std::size_t length,
                                     std::vector<WordId>& buffer) const;
  /// In place of a chunk, the sentences that begin in it, however long they are. There may be none.
  Texts read_texts(std::uint64_t index, std::size_t length, std::vector<WordId>& buffer) const;
  [[nodiscard]] std::uint64_t chunk_count(std::size_t length) const {
    return (size() + length - 1) / length;
  }

 private:
  /// How many sentences end before each block of ids. They are counted when first asked for.
  struct Ends {
    std::once_flag counted;
    std::vector<std::uint64_t> before_block;
  };

  std::uint64_t ends_before(std::uint64_t position, std::vector<WordId>& buffer) const;

  std::shared_ptr<const BlobStore> store_;
  std::vector<Blob> blobs_;
  std::vector<std::uint64_t> starts_{0};
  CorpusTotals totals_;
  std::shared_ptr<Ends> ends_ = std::make_shared<Ends>();
};

/// Each of the first `words` ids' place in the order of first appearance. Absent ones come last.
std::vector<WordId> first_places(const Corpus& corpus, std::size_t words);

}  // namespace zipfvec
