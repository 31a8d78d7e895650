#include "train/word2vec.h"

#include <cmath>
#include <numbers>

#include "examples/windows.h"
#include "objectives/noise_objective.h"
#include "objectives/tree_objective.h"
#include "sharing/composed_rows.h"

namespace zipfvec {
namespace {

/// Walks each chunk's windows once for each objective: the tree, and then the noise.
class WindowLearner final : public Learner {
 public:
  WindowLearner(const Plan& plan, const Model& model)
      : plan_(plan),
        cbow_(plan.settings.cbow != 0),
        window_(static_cast<int>(plan.settings.window)),
        frozen_(model[kInputs].frozen),
        discard_(1, model[kInputs].columns),
        queue_(*model[kInputs].kernels, model[kInputs].columns, model[kInputs].unit,
               model[kPositions].rows),
        noise_(plan.noise, queue_),
        tree_(plan.tree, queue_) {
    for (int offset = -window_; plan.settings.recency != 1 && offset < window_; ++offset) {
      const int gaps = offset < 0 ? -offset - 1 : offset;
      const auto weight = static_cast<float>(std::pow(plan.settings.recency, gaps));
      recency_.push_back(weight > 1e-12F ? weight : 0);  // Subnormal numbers are slow.
    }
    if (model[kNgrams].rows > 0) composed_ = std::make_unique<ComposedRows>(plan, model);
  }

  void load(const Pieces& pieces, std::uint64_t piece, Rates rates) override {
    const Settings& settings = plan_.settings;
    rates_ = rates;
    chunk_length_ = pieces.chunk_length();
    // A deterministic run trains copies of shared rows, and combines them itself.
    others_ = settings.deterministic != 0 ? 0 : pieces.workers() - 1;
    Random random = pieces.random(piece);
    double repetition = 0;
    chunk_count_ = 0;
    pieces.for_chunks(piece, [&](std::uint64_t index) {
      if (chunk_count_ == chunks_.size())
        chunks_.push_back({{plan_.keep_thresholds, window_, settings.shrink_windows != 0,
                            settings.left_only != 0},
                           random});
      Chunk& chunk = chunks_[chunk_count_++];
      chunk.random = std::exchange(random, random.fork(2));
      chunk.windows.load(pieces.corpus().read_chunk(index, chunk_length_, buffer_),
                         chunk.random.fork(0));
      repetition = std::max(repetition, chunk.windows.repetition());
    });
    noise_.share_among(examples_in_step(repetition));
    // A skip-gram window is several examples, so fewer lanes fill a step.
    noise_lanes_ = cbow_ ? noise_.sharing() : (noise_.sharing() + kRun - 1) / kRun;
    for (Chunk& chunk : std::span(chunks_).first(chunk_count_))
      chunk.windows.draw_reaches(chunk.random, has_tree() ? 1 : noise_lanes_);
  }

  void claim(const Claim& claim) const override {
    claim(kPositions, queue_.positions().ids());
    for (const Chunk& chunk : std::span(chunks_).first(chunk_count_)) {
      const std::span<const WordId> words = chunk.windows.words();
      claim(kInputs, words);
      for (const WordId word : words) {
        if (has_tree()) claim(kNodes, plan_.tree.nodes(word));
        if (composed_) claim(kNgrams, plan_.subwords.rows(word));
      }
      if (plan_.noise.draws == 0) continue;
      claim(kOutputs, words);
      noise_.foresee(chunk.noise_random(),
                     cbow_ ? words.size() : chunk.windows.most_pairs(noise_lanes_),
                     [&](std::span<const WordId> ids) { claim(kOutputs, ids); });
    }
  }

  void begin(std::span<Rows* const> rows, const PoolThread& thread) override {
    rows_ = rows;
    thread_ = &thread;
    tally_ = {};
    queue_.positions().begin(*rows[kPositions]);
    if (composed_)
      composed_->begin(*rows[kInputs], *rows[kNgrams], rates_.first, chunk_length_, others_);
    begin_chunk(0);
  }

  bool advance() override {
    if (in_tree_ ? walk_place(tree_, 1) : walk_place(noise_, noise_lanes_)) return true;
    if (std::exchange(in_tree_, false) && plan_.noise.draws > 0) {
      begin_walk(noise_, kOutputs);
      return true;
    }
    tally_.examples += examples_;
    if (composed_) composed_->write_back(chunks_[chunk_].random.fork(3));
    if (chunk_ + 1 == chunk_count_) return false;
    begin_chunk(chunk_ + 1);
    return true;
  }

  [[nodiscard]] Tally tally() const override { return tally_; }

 private:
  static constexpr int kRun = 4;

  struct Chunk {
    Windows windows;
    Random random;

    [[nodiscard]] Random noise_random() const { return random.fork(1); }
  };

  [[nodiscard]] bool has_tree() const { return plan_.settings.hs != 0; }

  /// How many examples can take their gradients at once. Those on one row add up, and too large a
  /// sum overshoots. So a step holds fewer as the rate rises, and as rows repeat within it: in
  /// this chunk's windows, or among the noise. Text at the usual rates fills its steps.
  [[nodiscard]] double examples_in_step(double repetition) const {
    const double repeated = repetition * (cbow_ ? plan_.settings.mean_context() * 4 : 16);
    const double load =
        std::max(rates_.first, rates_.last) * (1 + repeated + 2 * plan_.noise.busiest);
    const double most_load = cbow_ ? 1.1 : 0.55;
    return most_load / std::max(load, 1e-9);
  }

  void begin_chunk(std::size_t index) {
    chunk_ = index;
    windows_ = &chunks_[index].windows;
    chunk_rates_ = rates_.piece(index, chunk_count_);
    tally_ += {windows_->words_read(), windows_->words().size()};
    resolve_inputs(composed_ ? *composed_ : *rows_[kInputs]);
    in_tree_ = has_tree();
    in_tree_ ? begin_walk(tree_, kNodes) : begin_walk(noise_, kOutputs);
  }

  void resolve_inputs(Rows& rows) {
    const std::span<const WordId> words = windows_->words();
    inputs_.resize(words.size());
    rows.resolve(words, inputs_.data());
    for (std::size_t at = 0; !frozen_.empty() && at < words.size(); ++at)
      inputs_.push_back(frozen_[words[at]] != 0 ? discard_.data : inputs_[at]);
  }

  template <class Objective>
  void begin_walk(Objective& objective, Word2VecTable outputs) {
    const std::span<const WordId> words = windows_->words();
    Step step = objective.begin(words, *rows_[outputs], chunks_[chunk_].noise_random(),
                                words.size() * (cbow_ ? 1 : 2 * static_cast<std::size_t>(window_)));
    step.sum_context = cbow_ && plan_.settings.cbow_mean == 0;
    // More noise words lower every score, by the logarithm of their number.
    step.hopeless_margin = 6 + std::log(std::max(static_cast<float>(plan_.noise.draws) / 10, 1.0F));
    step.update_shift = frozen_.empty() ? 0 : std::ssize(words);
    step.recency = recency_.empty() ? nullptr : recency_.data() + window_;
    step.decay = static_cast<float>(plan_.settings.weight_decay);
    step.dice = static_cast<std::uint32_t>(chunks_[chunk_].random.fork(outputs + 3).next());
    queue_.begin(step, *thread_);
    place_ = 0;
    examples_ = 0;
  }

  template <class Objective>
  bool walk_place(Objective& objective, int lanes) {
    const int length = windows_->lane_length(lanes);
    if (place_ == length) {
      objective.flush();
      tally_.loss += queue_.finish();
      return false;
    }
    const auto rate = static_cast<float>(chunk_rates_.at(static_cast<double>(place_) / length));
    std::array<Window, kMaxExamples> found;
    const std::span windows = windows_->walk(place_++, lanes, found);
    if (cbow_) {
      for (const Window& window : windows) {
        open(objective, window, rate, true);
        objective.add(inputs_.data() + window.first, window.count, window.gap());
        objective.close();
      }
      examples_ += windows.size();
      return true;
    }
    // A window's words are alike. All in one step, they would push its noise words one way at
    // once, so the lanes alternate, with a few each.
    const int run = lanes == 1 ? 2 * window_ : kRun;
    for (int from = 0, most = 2 * windows_->reach(place_ - 1); from < most; from += run) {
      for (const Window& window : windows) {
        if (from >= window.count) continue;
        open(objective, window, rate, from == 0);
        // As in word2vec.c, each context word predicts the centre.
        const int to = std::min(from + run, window.count);
        objective.add_each(inputs_.data() + window.first, from, to, window.gap());
        objective.close();
        examples_ += static_cast<std::uint64_t>(to - from);
      }
    }
    return true;
  }

  template <class Objective>
  void open(Objective& objective, const Window& window, float rate, bool is_new) {
    const auto centre = static_cast<std::size_t>(window.centre);
    const std::size_t entering = centre + static_cast<std::size_t>(window_);
    if (is_new) queue_.draft().fetch(inputs_[std::min(entering, inputs_.size() - 1)]);
    objective.open(centre, rate, is_new);
  }

  const Plan& plan_;
  const bool cbow_;
  const int window_;
  int noise_lanes_ = 1;
  Rates rates_{}, chunk_rates_{};
  std::size_t chunk_length_ = 0, others_ = 0;
  std::span<const std::uint8_t> frozen_;
  Matrix discard_;
  StepQueue queue_;
  NoiseObjective noise_;
  TreeObjective tree_;
  std::vector<WordId> buffer_;
  std::vector<Chunk> chunks_;
  std::size_t chunk_count_ = 0, chunk_ = 0;
  const Windows* windows_ = nullptr;
  std::unique_ptr<ComposedRows> composed_;
  std::vector<float> recency_;
  std::span<Rows* const> rows_;
  const PoolThread* thread_ = nullptr;
  // Each word's row; then, if any rows are frozen, where each word's update goes.
  std::vector<float*> inputs_;
  bool in_tree_ = false;
  int place_ = 0;
  std::uint64_t examples_ = 0;  // Of this walk.
  Tally tally_;
};

}  // namespace

// What all workers hold at once is bounded. Chunks shrink first, and then workers stay idle.
Cut Word2Vec::cut(const Corpus& corpus, std::size_t workers) const {
  const auto piece_length = [&](std::size_t pieces) {
    return std::clamp<std::size_t>(corpus.size() / pieces, 512, 16'384);
  };
  Cut cut{.chunk_length = 0, .pieces_per_worker = damping::kFewestPiecesForWorker};
  workers = std::max<std::size_t>(workers, 2);
  if (plan.shapes[kNgrams].rows == 0) {
    cut.chunk_length = piece_length(damping::kPiecesForWorker * workers);
    return cut;
  }
  // Sub-words are composed for a chunk at a time, so their pieces have several short ones.
  const double pull = std::max(plan.settings.first_rate() * plan.settings.mean_context(), 1e-3);
  const double suited = std::clamp(pull, damping::kGentlePull, damping::kStrongPull);
  const double in_all =
      std::max(damping::kComposedInAll * suited / pull, 2 * damping::kMostComposed);
  cut.most_workers = static_cast<std::size_t>(in_all / damping::kFewestComposed);
  workers = std::min(workers, cut.most_workers);
  const double for_each = std::min(in_all / static_cast<double>(workers), damping::kMostComposed);
  // All words share the n-grams, so these rows move fast, and the hot rows' copies age sooner.
  const std::size_t length =
      piece_length(damping::kPiecesForWorker * workers * std::min<std::size_t>(workers / 2, 4));
  cut.chunks_in_piece +=
      static_cast<std::size_t>(static_cast<double>(length) * plan.kept_share / for_each);
  cut.chunk_length = length / cut.chunks_in_piece;
  return cut;
}

LossBounds Word2Vec::loss_bounds() const {
  const double depth = plan.settings.hs != 0 ? std::log2(plan.keep_thresholds.size()) + 1 : 0;
  const double pairs = depth + (plan.noise.draws > 0 ? plan.noise.draws + 1 : 0);
  return {.untrained = std::numbers::ln2 * pairs, .runaway = 50 * pairs};
}

std::unique_ptr<Learner> Word2Vec::learner(const Model& model) const {
  return std::make_unique<WindowLearner>(plan, model);
}

}  // namespace zipfvec
