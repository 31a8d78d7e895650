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
  const Pieces pieces(corpus, method_.cut(corpus, shards_), random, shards_);
  PassProgress progress(pieces, pass, shards_, method_.runaway_loss());
  const auto poll = [&] { report(progress.total()); };

  if (progress.first < progress.end) {
    // A pass that throws takes its half-done learners with it.
    std::unique_ptr<Schedule> schedule = std::move(schedule_);
    if (!schedule) {
      schedule = settings.deterministic != 0 && shards_ > 1
                     ? deterministic_schedule(method_, model_, shards_)
                     : hogwild_schedule(method_, model_);
    }
    const auto threads =
        std::min<std::uint64_t>({threads_, pieces.workers(), progress.end - progress.first});
    schedule->run(progress, {static_cast<int>(threads), poll});
    schedule_ = std::move(schedule);
  }
  // The last steps show in no loss. Looking at every row waits for enough text to pay for it.
  unchecked_words_ += progress.total().words;
  if (pass.end == pass.parts && unchecked_words_ >= plan().keep_thresholds.size()) {
    for (const Table& table : model_) {
      if (!all_finite(table, {static_cast<int>(threads_), poll})) throw_divergence();
    }
    unchecked_words_ = 0;
  }
  return progress.total();
}

}  // namespace zipfvec
