#include "train/trainer.h"

#include <cmath>
#include <utility>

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

void Trainer::load(std::span<const TableSource> sources, const Corpus& corpus, const Pass& pass) {
  const auto threads = static_cast<int>(threads_);
  choose_rows(corpus, pass);
  // Converting the few rows of a short pass would cost more than it saves.
  if (method_.can_use_int16() && !model_.is_partial()) {
    float room = 0;
    for (std::size_t table = 0; table < sources.size(); ++table) {
      if (plan().shapes[table].keeps_floats) continue;
      const auto* const shape = std::get_if<TableShape>(&sources[table]);
      const auto* const floats = std::get_if<MatrixView>(&sources[table]);
      const float own = floats != nullptr  ? largest_of(*floats)
                        : shape != nullptr ? static_cast<float>(shape->rows > 0 ? shape->range : 0)
                                           : model_.largest(table, threads);
      room = std::isnan(own) ? INFINITY : std::max(room, room_for(plan(), table, own));
      if (floats != nullptr || shape != nullptr) model_.forget(table);
    }
    set_unit(choose_unit(plan(), pass.run_rate, room));
  }
  for (std::size_t table = 0; table < sources.size(); ++table) {
    if (const auto* shape = std::get_if<TableShape>(&sources[table]))
      model_.start(table, *shape, threads);
    if (const auto* floats = std::get_if<MatrixView>(&sources[table]))
      model_.load(table, *floats, threads);
  }
}

void Trainer::set_unit(float unit) {
  if (unit != model_.unit()) schedule_.reset();
  model_.set_unit(unit, static_cast<int>(threads_));
}

float Trainer::largest(std::size_t table) const {
  const float most = model_.largest(table, static_cast<int>(threads_));
  if (!std::isfinite(most)) throw_divergence();
  return most;
}

Trainer::Sizes Trainer::look() {
  Sizes sizes{};
  for (std::size_t table = 0; table < model_.tables().size(); ++table) {
    const float most = largest(table);
    const bool is_at_end = model_.unit() > 0 && most >= kMostUnits * model_.unit();
    (holds_parts(plan(), table) ? noted_.has_stopped_parts : noted_.has_saturated) |= is_at_end;
    sizes = {std::max(sizes.largest, most), std::max(sizes.room, room_for(plan(), table, most))};
  }
  return sizes;
}

void Trainer::make_room(const Pass& pass, std::optional<float> needed) {
  if (model_.unit() == 0) return;
  const float room = look().room;
  set_unit(choose_unit(plan(), pass.run_rate, needed.value_or(room), model_.unit()));
}

// Long enough that the look, and the wait for the last thread before it, cost about 1% each.
// A new model's numbers grow fastest, so at first a stretch is half of what came before it.
std::uint64_t Trainer::stretch(const PassProgress& progress) const {
  const Pieces& pieces = progress.pieces;
  std::uint64_t rows = 0;
  for (const Table& table : model_.tables()) rows += table.rows;
  const std::uint64_t usual = 64 * pieces.workers() + 32 * rows / pieces.piece_length();
  return progress.is_first_pass ? std::clamp(progress.first / 2, 4 * pieces.workers(), usual)
                                : usual;
}

void Trainer::run(PassProgress& progress, int threads, const Report& report) {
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

Tally Trainer::train(const Corpus& corpus, const Pass& pass, const Report& report) {
  if (corpus.size() == 0) return {};
  const Pieces pieces = pieces_of(corpus, pass);
  PassProgress progress(pieces, pass, shards_, method_.loss_bounds().runaway);
  const std::uint64_t end = progress.end;
  Tally facts{.workers = static_cast<int>(
                  std::min<std::uint64_t>({threads_, pieces.workers(), end - progress.first}))};
  for (bool is_done = false; !is_done; progress.first = progress.end) {
    const bool can_widen = model_.unit() > 0 && pass.parts == 1;
    progress.end = can_widen ? std::min(end, progress.first + stretch(progress)) : end;
    if (progress.first < end) run(progress, facts.workers, report);
    is_done = progress.end == end;
    if (!is_done) make_room(pass);
  }
  if (pass.end == pass.parts) look();
  facts += std::exchange(noted_, {});
  require_learning(progress, pass);
  facts.is_int16 = model_.unit() > 0;
  return progress.total() += facts;
}

// Weights can be ruined and stay finite. They are then large, and the run ends far worse than it
// began. Either alone is harmless: on a corpus that is sorted by topic, sound weights have a high
// loss.
void Trainer::require_learning(PassProgress& progress, const Pass& pass) {
  constexpr double kRuinousRise = 1.5;
  constexpr float kRuinousWeight = 12;
  constexpr std::uint64_t kFewestExamples = 10'000;
  if (!opening_loss_ || (pass.opens_run && pass.begin == 0))
    opening_loss_ = std::max(progress.opening_loss(), method_.loss_bounds().untrained);
  if (pass.end < pass.parts) return;
  // While the rate is high, so may the loss of sound weights be.
  const bool has_settled = pass.closes_run && pass.rates.last < pass.run_rate / 10;
  const bool is_ruined = has_settled && progress.total().examples >= kFewestExamples &&
                         progress.closing_loss() > kRuinousRise * *opening_loss_ &&
                         look().largest > kRuinousWeight;
  if (is_ruined) throw_divergence();
}

}  // namespace zipfvec
