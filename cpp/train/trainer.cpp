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
  std::vector<TableReader> readers;
  for (std::size_t table = 0; table < sources.size(); ++table) {
    const auto* const shape = std::get_if<TableShape>(&sources[table]);
    const auto* const floats = std::get_if<MatrixView>(&sources[table]);
    if (floats != nullptr) model_.require_fit(table, *floats);
    readers.push_back(floats != nullptr  ? TableReader(*floats)
                      : shape != nullptr ? TableReader(*shape)
                                         : TableReader(model_.tables()[table]));
    if (floats != nullptr || shape != nullptr) model_.forget(table);
  }
  set_unit(may_use_int16(pass) ? choose_unit(plan(), pass.run_rate, readers) : 0);
  for (std::size_t table = 0; table < sources.size(); ++table) {
    if (const auto* shape = std::get_if<TableShape>(&sources[table]))
      model_.start(table, *shape, threads);
    if (const auto* floats = std::get_if<MatrixView>(&sources[table]))
      model_.load(table, *floats, threads);
  }
}

// Converting the few rows of a short pass would cost more than it saves.
bool Trainer::may_use_int16(const Pass& pass) const {
  return method_.can_use_int16() && !model_.is_partial() && allows_int16(plan(), pass.run_rate);
}

void Trainer::set_unit(float unit) {
  if (unit != model_.unit()) schedule_.reset();
  model_.set_unit(unit, static_cast<int>(threads_));
}

void Trainer::fit_unit(const Pass& pass, const Model& rows) {
  if (!may_use_int16(pass)) return;
  const std::vector<TableReader> readers(rows.begin(), rows.end());
  set_unit(choose_unit(plan(), pass.run_rate, readers, std::max(model_.unit(), kFinestUnit)));
}

float Trainer::require_finite() const {
  float most = 0;
  for (std::size_t table = 0; table < model_.tables().size(); ++table) {
    const TableReader rows(model_.held_rows(table));
    const float own = rows.extent(static_cast<int>(threads_)).largest;
    if (!std::isfinite(own)) throw_divergence();
    most = std::max(most, own);
  }
  return most;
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
    const bool looks = may_use_int16(pass) && pass.parts == 1;
    progress.end = looks ? std::min(end, progress.first + stretch(progress)) : end;
    if (progress.first < end) run(progress, facts.workers, report);
    is_done = progress.end == end;
    if (!is_done) fit_unit(pass, model_.tables());
  }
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
  const float largest = require_finite();
  // While the rate is high, so may the loss of sound weights be.
  const bool has_settled = pass.closes_run && pass.rates.last < pass.run_rate / 10;
  const bool is_ruined = has_settled && progress.total().examples >= kFewestExamples &&
                         progress.closing_loss() > kRuinousRise * *opening_loss_ &&
                         largest > kRuinousWeight;
  if (is_ruined) throw_divergence();
}

}  // namespace zipfvec
