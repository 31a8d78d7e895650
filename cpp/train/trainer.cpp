#include "train/trainer.h"

#include "base/error.h"

namespace zipfvec {

Trainer::Trainer(const Method& method, Model model)
    : method_(method),
      model_(std::move(model)),
      threads_(static_cast<std::size_t>(plan().settings.thread_count())),
      shards_(plan().settings.shards > 0 ? static_cast<std::size_t>(plan().settings.shards)
                                         : threads_) {
  plan().require_fit(model_);
}

Tally Trainer::train(const Corpus& corpus, const Pass& pass, const Report& report) {
  const Settings& settings = plan().settings;
  if (corpus.totals().id_bound > plan().keep_thresholds.size())
    throw Error("the corpus does not match the vocabulary");
  if (corpus.size() == 0) return {};
  const Random random = Random(static_cast<std::uint64_t>(settings.seed)).fork(pass.number);
  const Pieces pieces(corpus, method_.cut(corpus), random);
  Shift shift(pieces, pass, shards_);
  const auto poll = [&] { report(shift.total()); };

  if (shift.first < shift.end) {
    // A shift that throws takes its half-done learners with it.
    std::unique_ptr<Schedule> schedule = std::move(schedule_);
    if (!schedule) {
      schedule = settings.deterministic != 0 && shards_ > 1
                     ? deterministic_schedule(method_, model_, shards_)
                     : hogwild_schedule(method_, model_);
    }
    const auto threads = std::min<std::uint64_t>({threads_, shards_, shift.end - shift.first});
    schedule->run(shift, {static_cast<int>(threads), poll});
    schedule_ = std::move(schedule);
  }
  for (const Table& table : model_) {
    if (pass.end == pass.parts && !all_finite(table, {static_cast<int>(threads_), poll}))
      throw_divergence();
  }
  return shift.total();
}

}  // namespace zipfvec
