#include <cstdlib>
#include <deque>
#include <utility>

#include "base/os/machine.h"
#include "sharing/hogwild_rows.h"
#include "train/schedule.h"

namespace zipfvec {
namespace {

/// What the workers of a shift have in common.
struct Floor {
  Shift& shift;
  /// How many of them really run at once.
  std::size_t concurrent;
  alignas(kCacheLine) std::atomic<std::uint64_t> next_turn{shift.first};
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
  bool step(Floor& floor, const Seat& seat) {
    if (!is_busy_) return is_busy_ = take_piece(floor, seat);
    if (learner_->advance()) return true;
    floor.shift.record(static_cast<std::size_t>(seat.index), learner_->tally());
    for (std::size_t table = 0; table < tables_.size(); ++table)
      tables_[table].publish(combiners_[table], effort_, floor.concurrent);
    return is_busy_ = begin_next(floor, seat);
  }

 private:
  bool take_piece(Floor& floor, const Seat& seat) {
    if (floor.next_turn >= floor.shift.end) return false;
    for (HogwildRows& table : tables_) table.refresh();
    return begin_next(floor, seat);
  }

  bool begin_next(Floor& floor, const Seat& seat) {
    const std::uint64_t turn = floor.next_turn++;
    if (turn >= floor.shift.end) return false;
    effort_ = floor.shift.effort(turn);
    learner_->load(floor.shift.pieces, turn, floor.shift.rates(turn));
    learner_->begin(rows_, seat);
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

  void run(Shift& shift, const Crew& crew) override {
    const auto threads = static_cast<std::size_t>(crew.threads);
    if (workers_.empty() || (threads == 1) != (workers_.size() == 1)) share_rows(threads == 1);
    workers_.resize(std::max(workers_.size(), threads));
    if (is_interleaved()) return interleave(shift, crew);
    Floor floor{shift, std::min(threads, cores_)};
    crew.run([&](const Seat& seat) {
      for (Worker& own = worker(seat); own.step(floor, seat);) {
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

  Worker& worker(const Seat& seat) {
    auto& worker = workers_[static_cast<std::size_t>(seat.index)];
    if (!worker) worker = std::make_unique<Worker>(method_, model_, hot_);
    return *worker;
  }

  void interleave(Shift& shift, const Crew& crew) {
    Floor floor{shift, static_cast<std::size_t>(crew.threads)};
    Crew{1, crew.poll}.run([&](const Seat& real) {
      std::vector<Seat> seats;
      seats.reserve(floor.concurrent);
      for (int index = 0; index < crew.threads; ++index) seats.push_back({index, real.stop});
      for (bool any_busy = true; std::exchange(any_busy, false);) {
        for (const Seat& seat : seats) any_busy |= worker(seat).step(floor, seat);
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
