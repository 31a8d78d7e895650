#include <cstdlib>
#include <deque>
#include <utility>

#include "base/os/machine.h"
#include "sharing/hogwild_rows.h"
#include "train/schedule.h"

namespace zipfvec {
namespace {

/// What the workers of a pass have in common.
struct PieceQueue {
  PassProgress& progress;
  /// How many of them really run at once.
  std::size_t concurrent;
  alignas(kCacheLine) std::atomic<std::uint64_t> next_piece{progress.first};
};

/// One thread's learner, and its view of the tables.
class Worker {
 public:
  Worker(const Method& method, const Model& model, std::deque<HotRows>& hot)
      : learner_(method.learner(model)) {
    for (std::size_t table = 0; table < model.size(); ++table) {
      rows_.push_back(&tables_.emplace_back(hot[table]));
      combiners_.emplace_back(method.plan, model, table);
    }
  }

  /// False once there is no piece left to take.
  bool step(PieceQueue& queue, const PoolThread& thread) {
    if (!is_busy_) return is_busy_ = take_piece(queue, thread);
    if (learner_->advance()) return true;
    queue.progress.record(static_cast<std::size_t>(thread.index), learner_->tally());
    for (std::size_t table = 0; table < tables_.size(); ++table)
      tables_[table].publish(combiners_[table], effort_, queue.concurrent);
    return is_busy_ = begin_next(queue, thread);
  }

 private:
  bool take_piece(PieceQueue& queue, const PoolThread& thread) {
    if (queue.next_piece >= queue.progress.end) return false;
    for (HogwildRows& table : tables_) table.refresh();
    return begin_next(queue, thread);
  }

  bool begin_next(PieceQueue& queue, const PoolThread& thread) {
    const std::uint64_t piece = queue.next_piece++;
    if (piece >= queue.progress.end) return false;
    effort_ = queue.progress.effort(piece);
    learner_->load(queue.progress.pieces, piece, queue.progress.rates(piece));
    learner_->begin(rows_, thread);
    return true;
  }

  std::unique_ptr<Learner> learner_;
  std::deque<HogwildRows> tables_;
  std::vector<Rows*> rows_;
  std::vector<Combiner> combiners_;
  bool is_busy_ = false;
  double effort_ = 0;
};

bool is_interleaved() {
  const char* const variable = std::getenv("ZIPFVEC_INTERLEAVE");
  return variable != nullptr && std::string_view(variable) == "1";
}

class Hogwild final : public Schedule {
 public:
  Hogwild(const Method& method, const Model& model) : method_(method), model_(model) {}

  void run(PassProgress& progress, const ThreadPool& pool) override {
    const auto threads = static_cast<std::size_t>(pool.threads);
    if (workers_.empty() || (threads == 1) != (workers_.size() == 1)) share_rows(threads == 1);
    workers_.resize(std::max(workers_.size(), threads));
    if (is_interleaved()) return interleave(progress, pool);
    PieceQueue queue{progress, std::min(threads, cores_)};
    pool.run([&](const PoolThread& thread) {
      for (Worker& own = worker(thread); own.step(queue, thread);) {
      }
    });
  }

 private:
  void share_rows(bool is_alone) {
    workers_.clear();
    hot_.clear();
    for (std::size_t table = 0; table < model_.size(); ++table) {
      const std::span<const WordId> hot = method_.plan.uses[table].hot;
      hot_.emplace_back(model_[table], hot.first(is_alone ? 0 : hot.size()));
    }
  }

  Worker& worker(const PoolThread& thread) {
    auto& worker = workers_[static_cast<std::size_t>(thread.index)];
    if (!worker) worker = std::make_unique<Worker>(method_, model_, hot_);
    return *worker;
  }

  void interleave(PassProgress& progress, const ThreadPool& pool) {
    PieceQueue queue{progress, static_cast<std::size_t>(pool.threads)};
    ThreadPool{1, pool.poll}.run([&](const PoolThread& real) {
      std::vector<PoolThread> members;
      members.reserve(queue.concurrent);
      for (int index = 0; index < pool.threads; ++index) members.push_back({index, real.stop});
      for (bool any_busy = true; std::exchange(any_busy, false);) {
        for (const PoolThread& thread : members) any_busy |= worker(thread).step(queue, thread);
      }
    });
  }

  const Method& method_;
  const Model& model_;
  const std::size_t cores_ = static_cast<std::size_t>(usable_cores());
  std::deque<HotRows> hot_;  // One a table.
  std::vector<std::unique_ptr<Worker>> workers_;
};

}  // namespace

std::unique_ptr<Schedule> hogwild_schedule(const Method& method, const Model& model) {
  return std::make_unique<Hogwild>(method, model);
}

}  // namespace zipfvec
