#include <deque>

#include "sharing/isolated_rows.h"
#include "train/schedule.h"

namespace zipfvec {
namespace {

class Deterministic final : public Schedule {
 public:
  Deterministic(const Method& method, const Model& model, std::size_t shards)
      : method_(method), model_(model), learners_(shards) {}

  void run(Shift& shift, const Crew& crew) override {
    if (threads_.size() != static_cast<std::size_t>(crew.threads)) seat_threads(crew.threads);
    Barrier barrier(crew.threads);
    crew.run([&](const Seat& seat) {
      // Between two barriers, one round is merged and the next one's claims are settled.
      for (std::uint64_t turn = shift.first;; turn += shards_at(shift, turn)) {
        claim_rows(shift, turn, seat);
        barrier.wait(seat);
        merge_and_settle(static_cast<std::size_t>(seat.index));
        if (turn == shift.end) break;
        barrier.wait(seat);
        train_shards(shift, turn, seat);
      }
    });
    for (Thread& thread : threads_) thread.drop_copies(learners_.size(), threads_.size());
  }

 private:
  struct Thread {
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

  void seat_threads(int count) {
    const auto threads = static_cast<std::size_t>(count);
    threads_.clear();
    rounds_.clear();
    // The combiners read the typical rows while other threads train.
    for (std::size_t table = 0; table < model_.size(); ++table)
      rounds_.emplace_back(model_[table], learners_.size(), threads,
                           method_.plan.uses[table].typical);
    for (std::size_t index = 0; index < threads; ++index) {
      Thread& thread = threads_.emplace_back(Thread{index});
      for (std::size_t table = 0; table < model_.size(); ++table) {
        thread.rows.push_back(&thread.tables.emplace_back(rounds_[table]));
        thread.combiners.emplace_back(method_.plan, model_, table);
      }
    }
  }

  // A new model changes too fast for many copies to be combined, so it gains shards gradually.
  [[nodiscard]] std::size_t shards_at(const Shift& shift, std::uint64_t turn) const {
    constexpr std::uint64_t kChunksPerShard = 8;
    const std::uint64_t most = std::min<std::uint64_t>(shift.pieces.workers(), shift.end - turn);
    return shift.is_first_pass ? std::min(most, 1 + turn / kChunksPerShard) : most;
  }

  void claim_rows(const Shift& shift, std::uint64_t turn, const Seat& seat) {
    const auto thread = static_cast<std::size_t>(seat.index);
    for (std::size_t shard = thread; shard < shards_at(shift, turn); shard += threads_.size()) {
      auto& learner = learners_[shard];
      if (!learner) learner = method_.learner(model_);
      learner->load(shift.pieces, turn + shard, shift.rates(turn + shard));
      learner->claim([&](std::size_t table, std::span<const WordId> ids) {
        seat.throw_if_cancelled();
        rounds_[table].claims().add(thread, ids);
      });
      for (Round& round : rounds_) round.claims().end_shard(thread);
    }
  }

  void merge_and_settle(std::size_t index) {
    Thread& thread = threads_[index];
    for (std::size_t table = 0; table < rounds_.size(); ++table) {
      thread.tables[table].merge(index, thread.combiners[table]);
      rounds_[table].claims().settle(index);
    }
  }

  void train_shards(Shift& shift, std::uint64_t turn, const Seat& seat) {
    Thread& thread = threads_[static_cast<std::size_t>(seat.index)];
    for (std::size_t shard = thread.index; shard < learners_.size(); shard += threads_.size()) {
      for (auto& table : thread.tables) table.begin(shard);
      if (shard >= shards_at(shift, turn)) continue;
      Learner& learner = *learners_[shard];
      learner.begin(thread.rows, seat);
      while (learner.advance()) {
      }
      shift.record(shard, learner.tally());
    }
    for (Combiner& combiner : thread.combiners) combiner.prepare(shift.effort(turn));
  }

  const Method& method_;
  const Model& model_;
  std::vector<std::unique_ptr<Learner>> learners_;  // One a shard.
  std::deque<Round> rounds_;                        // One a table.
  std::deque<Thread> threads_;
};

}  // namespace

std::unique_ptr<Schedule> deterministic_schedule(const Method& method, const Model& model,
                                                 std::size_t shards) {
  return std::make_unique<Deterministic>(method, model, shards);
}

}  // namespace zipfvec
