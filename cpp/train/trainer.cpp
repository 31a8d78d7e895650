#include "train/trainer.h"

#include "base/error.h"

namespace zipfvec {

Trainer::Trainer(const Method& method, FrozenRows frozen, bool is_partial)
    : method_(method),
      model_(method.plan.shapes, std::move(frozen), is_partial),
      threads_(static_cast<std::size_t>(plan().settings.thread_count())),
      shards_(plan().settings.shards > 0 ? static_cast<std::size_t>(plan().settings.shards)
                                         : threads_) {}

Pieces Trainer::pieces_of(const Corpus& corpus, const Pass& pass) const {
  if (corpus.totals().id_bound > plan().keep_thresholds.size())
    throw Error("the corpus does not match the vocabulary");
  const Random random = Random(static_cast<std::uint64_t>(plan().settings.seed)).fork(pass.number);
  return {corpus, method_.cut(corpus, shards_), random, shards_};
}

void Trainer::choose_rows(const Corpus& corpus, const Pass& pass) {
  model_.choose_none();
  if (!model_.is_partial() || corpus.size() == 0) return;
  const Pieces pieces = pieces_of(corpus, pass);
  if (!scout_) scout_ = method_.learner(model_.tables());
  for (std::uint64_t piece = 0; piece < pieces.count(); ++piece) {
    scout_->load(pieces, piece, pass.rates.piece(piece, pieces.count()));
    scout_->claim(
        [&](std::size_t table, std::span<const WordId> ids) { model_.choose(table, ids); });
  }
  for (std::size_t table = 0; table < plan().uses.size(); ++table) {
    model_.choose(table, plan().uses[table].typical);
    if (pieces.workers() > 1) model_.choose(table, plan().uses[table].hot);
  }
}

Tally Trainer::train(const Corpus& corpus, const Pass& pass, const Report& report) {
  if (corpus.size() == 0) return {};
  const Pieces pieces = pieces_of(corpus, pass);
  PassProgress progress(pieces, pass, shards_, method_.loss_bounds().runaway);
  const auto threads = static_cast<int>(
      std::min<std::uint64_t>({threads_, pieces.workers(), progress.end - progress.first}));
  if (threads > 0) {
    // A pass that throws takes its half-done learners with it.
    std::unique_ptr<Schedule> schedule = std::move(schedule_);
    if (!schedule) {
      schedule = plan().settings.deterministic != 0 && shards_ > 1
                     ? deterministic_schedule(method_, model_.tables(), shards_)
                     : hogwild_schedule(method_, model_.tables());
    }
    schedule->run(progress, {threads, [&] { report(progress.total()); }});
    schedule_ = std::move(schedule);
  }
  require_sound(progress, pass);
  return progress.total() += {.workers = threads};
}

// Weights can be ruined and stay finite. The run then ends far worse than it began.
void Trainer::require_sound(PassProgress& progress, const Pass& pass) {
  constexpr double kRuinousRise = 1.5;
  constexpr std::uint64_t kFewestExamples = 10'000;
  if (!opening_loss_ || (pass.opens_run && pass.begin == 0))
    opening_loss_ = std::max(progress.opening_loss(), method_.loss_bounds().untrained);
  if (pass.end < pass.parts) return;
  // While the rate is high, so may the loss of sound weights be.
  const bool has_settled = pass.closes_run && pass.rates.last < plan().settings.first_rate() / 10;
  const bool is_ruined = has_settled && progress.total().examples >= kFewestExamples &&
                         progress.closing_loss() > kRuinousRise * *opening_loss_;
  // The last steps show in no loss.
  if (is_ruined || !model_.is_finite(static_cast<int>(threads_))) throw_divergence();
}

}  // namespace zipfvec
