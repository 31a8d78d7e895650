#include "nnlm/trainer.h"

#include <cmath>
#include <mutex>

#include "base/error.h"
#include "nnlm/learner.h"
#include "train/chunk_order.h"

namespace zipfvec::nnlm {
namespace {

// A thread shuffles together the examples of many short chunks, from all over the corpus.
constexpr std::size_t kChunkLength = 64;
constexpr std::size_t kChunksInPool = 128;
// tanh keeps a runaway network finite. No vocabulary explains a mean loss this high.
constexpr double kDivergedLoss = 50;

/// Decays every `period`th row. Pools take turns, so that a large vocabulary costs each little.
void decay(const Network& network, double amount, std::size_t first, std::size_t period) {
  const auto shrink = [&](MatrixView matrix, std::size_t row, double strength) {
    const auto factor = static_cast<float>(std::exp(-strength));
    for (float& weight : std::span(matrix.row(row), matrix.columns))
      weight = std::abs(weight) < 1e-20F ? 0 : weight * factor;  // Subnormal numbers are slow.
  };
  for (std::size_t row = 1; row < network.hidden.rows; ++row) shrink(network.hidden, row, amount);
  amount *= static_cast<double>(period);
  for (std::size_t row = first; row < network.outputs.rows; row += period) {
    shrink(network.embeddings, row, kEmbeddingBoost * amount);
    float& bias = network.outputs.row(row)[network.hidden.columns];
    const float kept = bias;
    shrink(network.outputs, row, amount);
    bias = kept;
  }
}

}  // namespace

Tally train_pass(const Network& network, const Corpus& corpus, Descent descent, const Pass& pass,
                 const Report& report) {
  if (corpus.size() == 0) return {};
  const Options& options = network.plan.options;
  const Random random = Random(static_cast<std::uint64_t>(options.seed)).fork(pass.number);
  const ChunkOrder order(corpus, kChunkLength, random);
  const std::uint64_t pools = (order.count() + kChunksInPool - 1) / kChunksInPool;
  const std::size_t period =
      std::min<std::uint64_t>(pools, 1 + network.outputs.rows / (kChunkLength * kChunksInPool));

  std::mutex mutex;
  Tally total;
  std::atomic<std::uint64_t> next{0};
  const auto poll = [&] {
    std::unique_lock lock(mutex);
    const Tally so_far = total;
    lock.unlock();
    report(so_far);
  };
  const Crew crew{static_cast<int>(std::min<std::uint64_t>(options.thread_count(), pools)), poll};
  crew.run([&](const Seat& seat) {
    Learner learner(network, descent.batch_size, seat);
    Examples examples(network);
    std::vector<WordId> ids;
    for (std::uint64_t pool = next++; pool < pools; pool = next++) {
      Tally tally;
      examples.clear();
      for (std::uint64_t turn = pool * order.count() / pools;
           turn < (pool + 1) * order.count() / pools; ++turn) {
        const std::uint64_t first = order.index(turn) * kChunkLength;
        const std::size_t before = std::min<std::uint64_t>(first, network.window());
        corpus.read(first - before, before + kChunkLength, ids);
        examples.add(ids, before);
        for (const WordId id : std::span(ids).subspan(before))
          tally.words += id != kSentenceEnd ? 1 : 0;
      }
      const Random draws = random.fork(pool);
      examples.shuffle(draws);
      const Rates rates = pass.rates.piece(pool, pools);
      const auto size = static_cast<double>(examples.size());
      for (std::size_t first = 0; first < examples.size(); first += descent.batch_size) {
        seat.throw_if_cancelled();
        tally.loss += learner.learn(
            {examples, first, std::min(descent.batch_size, examples.size() - first)},
            static_cast<float>(rates.at(static_cast<double>(first) / size)), draws.fork(first));
      }
      if (std::isnan(tally.loss) || tally.loss > kDivergedLoss * size) throw_divergence();
      if (descent.weight_decay > 0)
        decay(network, descent.weight_decay * rates.at(0.5) * size, pool % period, period);
      tally.kept_words = tally.words;
      tally.examples = examples.size();
      const std::lock_guard lock(mutex);
      total += tally;
    }
  });
  for (const MatrixView matrix : {network.embeddings, network.hidden, network.outputs}) {
    if (!all_finite(matrix, crew)) throw_divergence();
  }
  return total;
}

}  // namespace zipfvec::nnlm
