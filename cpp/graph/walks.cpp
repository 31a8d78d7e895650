#include "graph/walks.h"

#include <utility>

#include "base/error.h"

namespace zipfvec {

Walks::Walks(const Walker& walker, WalkRange range, const ThreadPool& pool, const Budget& budget)
    : nodes_(walker.graph.nodes()),
      count_(range.end - range.first),
      store_(std::make_shared<BlobStore>(budget.all_bytes() / 2, budget.folder())) {
  constexpr std::size_t kIdsInBlock = 1 << 15;
  if (nodes_ == 0 || range.length == 0 || range.end < range.first)
    throw Error("there are no walks to take");
  // Neighbours often have near numbers, so walks that follow each other start far apart.
  const std::uint64_t stride = covering_stride(nodes_, 0.6180339887);
  const Random random(range.seed);
  const std::size_t in_block = 1 + kIdsInBlock / range.length;
  blocks_.resize((count_ + in_block - 1) / in_block);
  pool.for_each(blocks_.size(), [&](std::size_t block, const PoolThread&) {
    const std::uint64_t first = range.first + block * in_block;
    std::vector<Walker::Walk> walks;
    for (std::uint64_t number = first; number < std::min(range.end, first + in_block); ++number)
      walks.push_back(
          {static_cast<WordId>(number % nodes_ * stride % nodes_), random.fork(number)});
    std::vector<WordId> nodes(walks.size() * range.length), ids;
    std::vector<std::uint32_t> sizes(walks.size());
    walker.walk(walks, range.length, nodes.data(), sizes.data());
    ids.reserve(nodes.size() + walks.size());
    for (std::size_t walk = 0; walk < walks.size(); ++walk) {
      const WordId* const own = &nodes[walk * range.length];
      ids.insert(ids.end(), own, own + sizes[walk]);
      ids.push_back(kSentenceEnd);
    }
    blocks_[block] = store_->put(ids.data(), ids.size() * sizeof(WordId));
  });
}

std::vector<std::uint64_t> Walks::counts(const ThreadPool& pool) const {
  std::vector<std::uint64_t> counts(nodes_ + 1);
  std::vector<WordId> ids;
  for (const Blob& block : blocks_) {
    ids.resize(block.size / sizeof(WordId));
    store_->read(block, ids.data());
    for (const WordId id : ids) ++counts[std::min<std::size_t>(id, nodes_)];
    pool.poll();
  }
  counts.pop_back();
  return counts;
}

Corpus Walks::encode(std::span<const WordId> ids, const ThreadPool& pool) {
  if (!store_ || ids.size() != nodes_ || std::ranges::max(ids) >= nodes_)
    throw Error("the ids do not match the walks");
  pool.for_each(blocks_.size(), [&](std::size_t block, const PoolThread&) {
    std::vector<WordId> nodes(blocks_[block].size / sizeof(WordId));
    store_->read(blocks_[block], nodes.data());
    for (WordId& node : nodes) node = node == kSentenceEnd ? node : ids[node];
    store_->overwrite(blocks_[block], nodes.data());
  });
  std::uint64_t tokens = 0;
  for (const Blob& block : blocks_) tokens += block.size / sizeof(WordId);
  tokens -= count_;
  return {std::move(store_), std::exchange(blocks_, {}), {tokens, tokens, count_, nodes_}};
}

}  // namespace zipfvec
