#include "train/trainer.h"

#include <cmath>
#include <deque>
#include <mutex>

#include "base/error.h"
#include "train/chunk_order.h"
#include "train/hogwild_rows.h"
#include "train/isolated_rows.h"

namespace zipfvec {
namespace {

struct alignas(kCacheLine) SharedTally {
  std::mutex mutex;
  Tally tally;
};

class PassRunner {
 public:
  PassRunner(const Plan& plan, const Corpus& corpus, const Model& model, const Pass& pass)
      : plan_(plan),
        model_(model),
        is_first_pass_(pass.number == 0),
        rates_(pass.rates),
        random_(Random(static_cast<std::uint64_t>(plan.options.seed)).fork(pass.number)),
        order_(corpus, std::clamp<std::size_t>(corpus.size() / 256, 512, 16'384), random_),
        first_(order_.count() * pass.begin / pass.parts),
        end_(order_.count() * pass.end / pass.parts),
        threads_(static_cast<std::size_t>(plan.options.thread_count())),
        shards_(plan.options.shards > 0 ? static_cast<std::size_t>(plan.options.shards) : threads_),
        tallies_(shards_) {}

  Tally run(const Report& report) {
    if (first_ == end_) return {};
    const Crew crew{static_cast<int>(std::min<std::uint64_t>({threads_, shards_, end_ - first_})),
                    [&] { report(total()); }};
    if (plan_.options.deterministic != 0 && shards_ > 1) {
      run_rounds(crew);
    } else {
      run_hogwild(crew);
    }
    return total();
  }

 private:
  // Summed in a fixed order, so that a deterministic run repeats its loss too.
  Tally total() {
    Tally sum;
    for (SharedTally& shard : tallies_) {
      const std::lock_guard lock(shard.mutex);
      sum += shard.tally;
    }
    return sum;
  }

  void load_chunk(std::uint64_t turn, Worker& worker, std::vector<WordId>& buffer) const {
    worker.load(order_.read(turn, buffer), random_.fork(turn));
  }

  void train_chunk(std::uint64_t turn, std::size_t shard, Worker& worker, const ModelRows& rows) {
    const Tally tally = worker.train(rows, rates_.piece(turn, order_.count()));
    if (!std::isfinite(tally.loss)) throw_divergence();
    const std::lock_guard lock(tallies_[shard].mutex);
    tallies_[shard].tally += tally;
  }

  [[nodiscard]] std::array<Combiner, 3> make_combiners() const {
    return {Combiner(plan_, model_, kInput), Combiner(plan_, model_, kOutput),
            Combiner(plan_, model_, kNodes)};
  }

  [[nodiscard]] double effort(std::uint64_t turn) const {
    return rates_.piece(turn, order_.count()).first * static_cast<double>(order_.length());
  }

  void run_hogwild(const Crew& crew) {
    // Every example passes through the top of the tree, so more of its rows are hot.
    const std::size_t hot =
        crew.threads == 1 ? 0 : std::min<std::size_t>(96, model_.input.rows / 8);
    alignas(kCacheLine) std::atomic<std::uint64_t> next{first_};
    crew.run([&](const Seat& seat) {
      Worker worker(plan_, model_, seat);
      std::array rows{HogwildRows(model_.input, hot), HogwildRows(model_.output, hot),
                      HogwildRows(model_.nodes, 8 * hot)};
      auto combiners = make_combiners();
      std::vector<WordId> buffer;
      for (std::uint64_t turn = 0; (turn = next++) < end_;) {
        load_chunk(turn, worker, buffer);
        train_chunk(turn, static_cast<std::size_t>(seat.index), worker,
                    {rows[kInput], rows[kOutput], rows[kNodes]});
        for (std::size_t layer = 0; crew.threads > 1 && layer < rows.size(); ++layer) {
          combiners[layer].prepare(effort(turn));
          rows[layer].publish(combiners[layer], static_cast<std::size_t>(crew.threads));
        }
      }
    });
  }

  // A new model changes too fast for many copies to be combined, so it gains shards gradually.
  [[nodiscard]] std::size_t shards_at(std::uint64_t turn) const {
    constexpr std::uint64_t kChunksPerShard = 8;
    const std::uint64_t most = std::min<std::uint64_t>(shards_, end_ - turn);
    return is_first_pass_ ? std::min(most, 1 + turn / kChunksPerShard) : most;
  }

  void run_rounds(const Crew& crew) {
    const auto threads = static_cast<std::size_t>(crew.threads);
    // The combiners read the typical words' rows while other threads train.
    std::array rounds{Round(model_.input, shards_, threads, plan_.typical_words),
                      Round(model_.output, shards_, threads, plan_.typical_words),
                      Round(model_.nodes, shards_, threads, {})};
    Barrier barrier(crew.threads);
    crew.run([&](const Seat& seat) {
      const auto thread = static_cast<std::size_t>(seat.index);
      std::deque<Worker> workers;
      for (std::size_t shard = thread; shard < shards_; shard += threads)
        workers.emplace_back(plan_, model_, seat);
      std::array rows{Round::IsolatedRows(rounds[kInput]), Round::IsolatedRows(rounds[kOutput]),
                      Round::IsolatedRows(rounds[kNodes])};
      auto combiners = make_combiners();
      std::vector<WordId> buffer;

      const auto claim_rows = [&](std::uint64_t turn) {
        for (std::size_t shard = thread; shard < shards_at(turn); shard += threads) {
          Worker& worker = workers[shard / threads];
          load_chunk(turn + shard, worker, buffer);
          worker.survey([&](Layer layer, auto ids) { rounds[layer].claims().add(thread, ids); });
          for (Round& round : rounds) round.claims().end_shard(thread);
        }
      };
      // Between two barriers, one round is merged and the next one's claims are settled.
      for (std::uint64_t turn = first_;; turn += shards_at(turn)) {
        claim_rows(turn);
        barrier.wait(seat);
        for (std::size_t layer = 0; layer < rows.size(); ++layer) {
          rows[layer].merge(thread, combiners[layer]);
          rounds[layer].claims().settle(thread);
        }
        if (turn == end_) return;
        barrier.wait(seat);
        for (std::size_t shard = thread; shard < shards_; shard += threads) {
          for (auto& layer : rows) layer.begin(shard);
          if (shard < shards_at(turn)) {
            train_chunk(turn + shard, shard, workers[shard / threads],
                        {rows[kInput], rows[kOutput], rows[kNodes]});
          }
        }
        for (Combiner& combiner : combiners) combiner.prepare(effort(turn));
      }
    });
  }

  const Plan& plan_;
  const Model& model_;
  bool is_first_pass_;
  Rates rates_;
  Random random_;
  ChunkOrder order_;
  std::uint64_t first_;
  std::uint64_t end_;
  std::size_t threads_;
  std::size_t shards_;
  std::vector<SharedTally> tallies_;
};

void require_shape(MatrixView matrix, bool used, const Plan& plan) {
  const auto columns = static_cast<std::size_t>(plan.options.size);
  const bool fits = matrix.rows == plan.keep_thresholds.size() && matrix.columns == columns &&
                    matrix.stride == padded_width(columns);
  if (used ? !fits : matrix.rows != 0)
    throw Error("the weights do not match the vocabulary and settings");
}

}  // namespace

Tally train_pass(const Plan& plan, const Corpus& corpus, const Model& model, const Pass& pass,
                 const Report& report) {
  require_shape(model.input, true, plan);
  require_shape(model.output, plan.options.noise_count() > 0, plan);
  require_shape(model.nodes, plan.options.hs != 0, plan);
  if (corpus.totals().id_bound > model.input.rows ||
      (!model.frozen.empty() && model.frozen.size() != model.input.rows)) {
    throw Error("the corpus or the frozen rows do not match the vocabulary");
  }
  if (corpus.size() == 0) return {};
  const Tally tally = PassRunner(plan, corpus, model, pass).run(report);
  if (pass.end == pass.parts) {
    const Crew crew{plan.options.thread_count(), [&] { report(tally); }};
    for (const MatrixView matrix : {model.input, model.output, model.nodes}) {
      if (!all_finite(matrix, crew)) throw_divergence();
    }
  }
  return tally;
}

}  // namespace zipfvec
