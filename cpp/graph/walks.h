#pragma once

#include "corpus/raw_corpus.h"
#include "graph/walker.h"

namespace zipfvec {

/// The walks with the numbers [first, end). Of a graph with n nodes, each n in turn start at every
/// node once. A walk depends only on its number and the seed.
struct WalkRange {
  std::uint64_t first, end;
  std::size_t length;
  std::uint64_t seed;
};

/// Walks that are taken on all threads, and that wait for their nodes' ids.
class Walks {
 public:
  Walks(const Walker& walker, WalkRange range, const ThreadPool& pool, const Budget& budget);

  /// How often they have each node.
  [[nodiscard]] std::vector<std::uint64_t> counts(const ThreadPool& pool) const;
  /// Consumes them.
  Corpus encode(std::span<const WordId> ids, const ThreadPool& pool);

 private:
  std::size_t nodes_;
  std::uint64_t count_;
  std::shared_ptr<BlobStore> store_;
  std::vector<Blob> blocks_;
};

}  // namespace zipfvec
