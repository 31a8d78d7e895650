#include <deque>

#include "sharing/isolated_rows.h"
#include "train/schedule.h"

namespace zipfvec {
namespace {

class Deterministic final : public Schedule {
 public:
  Deterministic(const Method& method, const Model& model, std::size_t shards)
      : method_(method), model_(model), learners_(shards) {}

  void run(PassProgress& progress, const ThreadPool& pool) override {
    if (threads_.size() != static_cast<std::size_t>(pool.threads)) give_rows(pool.threads);
    Barrier barrier(pool.threads);
    pool.run([&](const PoolThread& thread) {
      // Between two barriers, one round is merged and the next one's claims are settled.
      for (std::uint64_t piece = progress.first;; piece += shards_at(progress, piece)) {
        claim_rows(progress, piece, thread);
        barrier.wait(thread);
        merge_and_settle(static_cast<std::size_t>(thread.index));
        if (piece == progress.end) break;
        barrier.wait(thread);
        train_shards(progress, piece, thread);
      }
    });
    for (ThreadRows& own : threads_) own.drop_copies(learners_.size(), threads_.size());
  }

 private:
  struct ThreadRows {
    std::size_t index;
    std::deque<Round::IsolatedRows> tables = {};
    std::vector<Rows*> rows = {};
    std::vector<Combiner> combiners = {};

    void drop_copies(std::size_t shards, std::size_t threads) {
      for (std::size_t shard = index; shard < shards; shard += threads) {
        for (auto& table : tables) table.begin(shard);
      }
    }
  };

  void give_rows(int count) {
    const auto threads = static_cast<std::size_t>(count);
    threads_.clear();
    rounds_.clear();
    // The combiners read the typical rows while other threads train.
    for (std::size_t table = 0; table < model_.size(); ++table)
      rounds_.emplace_back(model_[table], learners_.size(), threads,
                           method_.plan.uses[table].typical);
    for (std::size_t index = 0; index < threads; ++index) {
      ThreadRows& own = threads_.emplace_back(ThreadRows{index});
      for (std::size_t table = 0; table < model_.size(); ++table) {
        own.rows.push_back(&own.tables.emplace_back(rounds_[table]));
        own.combiners.emplace_back(method_.plan, model_, table);
      }
    }
  }

  // A new model changes too fast for many copies to be combined, so it gains shards gradually.
  [[nodiscard]] std::size_t shards_at(const PassProgress& progress, std::uint64_t piece) const {
    constexpr std::uint64_t kChunksPerShard = 8;
    const std::uint64_t most =
        std::min<std::uint64_t>(progress.pieces.workers(), progress.end - piece);
    return progress.is_first_pass ? std::min(most, 1 + piece / kChunksPerShard) : most;
  }

  void claim_rows(const PassProgress& progress, std::uint64_t piece, const PoolThread& thread) {
    const auto own = static_cast<std::size_t>(thread.index);
    for (std::size_t shard = own; shard < shards_at(progress, piece); shard += threads_.size()) {
      auto& learner = learners_[shard];
      if (!learner) learner = method_.learner(model_);
      learner->load(progress.pieces, piece + shard, progress.rates(piece + shard));
      learner->claim([&](std::size_t table, std::span<const WordId> ids) {
        thread.throw_if_cancelled();
        rounds_[table].claims().add(own, ids);
      });
      for (Round& round : rounds_) round.claims().end_shard(own);
    }
  }

  void merge_and_settle(std::size_t index) {
    ThreadRows& own = threads_[index];
    for (std::size_t table = 0; table < rounds_.size(); ++table) {
      own.tables[table].merge(index, own.combiners[table]);
      rounds_[table].claims().settle(index);
    }
  }

  void train_shards(PassProgress& progress, std::uint64_t piece, const PoolThread& thread) {
    ThreadRows& own = threads_[static_cast<std::size_t>(thread.index)];
    for (std::size_t shard = own.index; shard < learners_.size(); shard += threads_.size()) {
      for (auto& table : own.tables) table.begin(shard);
      if (shard >= shards_at(progress, piece)) continue;
      Learner& learner = *learners_[shard];
      learner.begin(own.rows, thread);
      while (learner.advance()) {
      }
      progress.record(shard, learner.tally());
    }
    for (Combiner& combiner : own.combiners) combiner.prepare(progress.effort(piece));
  }

  const Method& method_;
  const Model& model_;
  std::vector<std::unique_ptr<Learner>> learners_;  // One a shard.
  std::deque<Round> rounds_;                        // One a table.
  std::deque<ThreadRows> threads_;
};

}  // namespace

std::unique_ptr<Schedule> deterministic_schedule(const Method& method, const Model& model,
                                                 std::size_t shards) {
  return std::make_unique<Deterministic>(method, model, shards);
}

}  // namespace zipfvec
