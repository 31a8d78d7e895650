#pragma once

#include <deque>
#include <vector>

#include "base/matrix.h"
#include "base/rows.h"
#include "sharing/claims.h"
#include "sharing/combiner.h"

namespace zipfvec {

/// One table during a deterministic round. A shard trains in place the rows that it alone has
/// claimed, and its own copies of the contested ones. Then the copies are merged in the order of
/// the shards, so nothing depends on which thread did what, or when.
class Round {
 public:
  /// One thread's access, for one shard at a time.
  class IsolatedRows final : public Rows {
   public:
    explicit IsolatedRows(Round& round);

    void begin(std::size_t shard);
    void resolve(std::span<const WordId> ids, float** rows) override;
    /// Merges every shard's copies of the rows that are this thread's. All shards must be done.
    void merge(std::size_t thread, const Combiner& combiner);

   private:
    struct Link {
      const float* copy;
      std::uint32_t next;
    };
    void forget();

    Round& round_;
    std::size_t shard_ = 0;
    // For each word: one more than the number of its copy, or of its first link; else zero.
    std::vector<std::uint32_t> numbers_;
    std::vector<WordId> seen_;
    std::vector<std::uint32_t> places_;
    std::vector<Link> links_;
  };

  /// The rows in `reserved` are never trained in place, so any thread may read them meanwhile.
  Round(const Table& matrix, std::size_t shards, std::size_t threads,
        std::span<const WordId> reserved);

  Claims& claims() { return claims_; }

 private:
  struct Copy {
    WordId id;
    std::uint32_t number;
  };
  struct alignas(kCacheLine) Shard {
    Matrix copies;
    std::vector<std::vector<Copy>> by_thread;  // Filed under the thread that will merge them.
  };

  Table matrix_;
  Claims claims_;
  std::vector<Shard> shards_;
};

}  // namespace zipfvec
