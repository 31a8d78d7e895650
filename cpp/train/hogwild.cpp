#include <deque>

#include "sharing/hogwild_rows.h"
#include "train/schedule.h"

namespace zipfvec {
namespace {

/// One thread's learner, and its view of the tables.
class Worker {
 public:
  Worker(const Method& method, const Model& model, bool is_alone)
      : learner_(method.learner(model)) {
    for (std::size_t table = 0; table < model.size(); ++table) {
      const std::span<const WordId> hot = method.plan.uses[table].hot;
      rows_.push_back(&tables_.emplace_back(model[table], hot.first(is_alone ? 0 : hot.size())));
      combiners_.emplace_back(method.plan, model, table);
    }
  }

  void run(Shift& shift, std::atomic<std::uint64_t>& next, const Seat& seat, std::size_t workers) {
    for (HogwildRows& table : tables_) table.refresh();
    for (std::uint64_t turn = 0; (turn = next++) < shift.end;) {
      learner_->load(shift.pieces, turn);
      learner_->begin(rows_, seat);
      for (const Rates rates = shift.rates(turn); learner_->advance(rates);) {
      }
      shift.record(static_cast<std::size_t>(seat.index), learner_->tally());
      for (std::size_t table = 0; workers > 1 && table < tables_.size(); ++table) {
        combiners_[table].prepare(shift.effort(turn));
        tables_[table].publish(combiners_[table], workers);
      }
    }
  }

 private:
  std::unique_ptr<Learner> learner_;
  std::deque<HogwildRows> tables_;
  std::vector<Rows*> rows_;
  std::vector<Combiner> combiners_;
};

class Hogwild final : public Schedule {
 public:
  Hogwild(const Method& method, const Model& model) : method_(method), model_(model) {}

  void run(Shift& shift, const Crew& crew) override {
    const auto threads = static_cast<std::size_t>(crew.threads);
    if ((threads == 1) != (workers_.size() == 1)) workers_.clear();
    workers_.resize(std::max(workers_.size(), threads));
    alignas(kCacheLine) std::atomic<std::uint64_t> next{shift.first};
    crew.run([&](const Seat& seat) {
      auto& worker = workers_[static_cast<std::size_t>(seat.index)];
      if (!worker) worker = std::make_unique<Worker>(method_, model_, threads == 1);
      worker->run(shift, next, seat, threads);
    });
  }

 private:
  const Method& method_;
  const Model& model_;
  std::vector<std::unique_ptr<Worker>> workers_;
};

}  // namespace

std::unique_ptr<Schedule> hogwild_schedule(const Method& method, const Model& model) {
  return std::make_unique<Hogwild>(method, model);
}

}  // namespace zipfvec
