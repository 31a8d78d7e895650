#include "nnlm/method.h"

#include <cmath>

#include "base/error.h"
#include "nnlm/backward.h"
#include "noise/zipf.h"

namespace zipfvec::nnlm {
namespace {

// A thread shuffles together the examples of many short chunks, from all over the corpus.
constexpr std::size_t kChunkLength = 64;
constexpr std::size_t kChunksInPiece = 128;

/// Decays every `period`th row. Each piece takes other rows, so that a large vocabulary costs each
/// little.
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

class BatchLearner final : public Learner {
 public:
  BatchLearner(const Network& network, Descent descent)
      : network_(network),
        descent_(descent),
        backward_(network_, descent.batch_size),
        examples_(network_) {}

  void load(const Pieces& pieces, std::uint64_t piece, Rates rates) override {
    rates_ = rates;
    tally_ = {};
    examples_.clear();
    pieces.for_chunks(piece, [&](std::uint64_t chunk) {
      const std::uint64_t first = chunk * kChunkLength;
      const std::size_t before = std::min<std::uint64_t>(first, network_.window());
      pieces.corpus().read(first - before, before + kChunkLength, ids_);
      examples_.add(ids_, before);
      for (const WordId id : std::span(ids_).subspan(before))
        tally_.words += id != kSentenceEnd ? 1 : 0;
    });
    tally_.kept_words = tally_.words;
    tally_.examples = examples_.size();
    random_ = pieces.random(piece);
    examples_.shuffle(random_);
    decay_period_ = std::min<std::uint64_t>(
        pieces.count(), 1 + network_.outputs.rows / (kChunkLength * kChunksInPiece));
    first_decayed_ = piece % decay_period_;
  }

  void claim(const Claim& /*claim*/) const override {
    throw Error("an NNLM's dense layers cannot be trained in deterministic rounds");
  }

  void begin(std::span<Rows* const> rows, const PoolThread& thread) override {
    outputs_ = rows[kOutputLayer];
    thread_ = &thread;
    done_ = 0;
  }

  bool advance() override {
    thread_->throw_if_cancelled();
    const auto size = static_cast<double>(examples_.size());
    const Batch batch{examples_, done_, std::min(descent_.batch_size, examples_.size() - done_)};
    const auto rate = static_cast<float>(rates_.at(static_cast<double>(done_) / size));
    tally_.loss += backward_.learn(batch, rate, random_.fork(done_), *outputs_, *thread_);
    if ((done_ += batch.size) < examples_.size()) return true;
    if (descent_.weight_decay > 0)
      decay(network_, descent_.weight_decay * rates_.at(0.5) * size, first_decayed_, decay_period_);
    return false;
  }

  [[nodiscard]] Tally tally() const override { return tally_; }

 private:
  Network network_;
  Descent descent_;
  Backward backward_;
  Examples examples_;
  std::vector<WordId> ids_;
  Rates rates_{};
  Random random_{0};
  std::size_t first_decayed_ = 0;
  std::size_t decay_period_ = 1;
  Rows* outputs_ = nullptr;
  const PoolThread* thread_ = nullptr;
  std::size_t done_ = 0;
  Tally tally_;
};

}  // namespace

LanguageModel::LanguageModel(const Settings& settings, Layout layout, Descent descent,
                             std::span<const std::uint64_t> counts,
                             std::span<const double> noise_weights, std::span<const WordId> merges)
    : Method({settings, network_shapes(settings, layout, counts.size()), counts, noise_weights,
              merges}),
      descent_(descent) {
  if (counts.size() < 2) throw Error("an NNLM needs the counts of its two special words");
  const double total = total_count(counts);
  for (const std::uint64_t count : counts)
    priors_.push_back(static_cast<float>(std::log(static_cast<double>(count) / total)));
}

Network LanguageModel::network(const Model& model) const {
  return {model[kEmbeddings], model[kHiddenLayer], model[kOutputLayer], plan, priors_};
}

Cut LanguageModel::cut(const Corpus& /*corpus*/, std::size_t /*workers*/) const {
  return {kChunkLength, kChunksInPiece};
}

// tanh keeps a runaway network finite. No vocabulary explains a mean loss this high.
LossBounds LanguageModel::loss_bounds() const { return {.untrained = 50, .runaway = 50}; }

std::unique_ptr<Learner> LanguageModel::learner(const Model& model) const {
  return std::make_unique<BatchLearner>(network(model), descent_);
}

}  // namespace zipfvec::nnlm
