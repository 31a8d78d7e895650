#include "train/word2vec.h"

#include <cmath>

#include "examples/windows.h"
#include "objectives/noise_objective.h"
#include "objectives/tree_objective.h"

namespace zipfvec {
namespace {

/// Walks a chunk's windows once for each objective: the tree, and then the noise.
class WindowLearner final : public Learner {
 public:
  WindowLearner(const Plan& plan, const Model& model)
      : plan_(plan),
        cbow_(plan.settings.cbow != 0),
        window_(static_cast<int>(plan.settings.window)),
        frozen_(model[kInputs].frozen),
        discard_(1, model[kInputs].columns),
        windows_(plan.keep_thresholds, window_, plan.settings.shrink_windows != 0),
        queue_(plan.kernels, model[kInputs].columns),
        noise_(plan.noise, queue_),
        tree_(plan.tree, queue_) {}

  void load(const Pieces& pieces, std::uint64_t turn, Rates rates) override {
    const Random random = pieces.random(turn);
    rates_ = rates;
    noise_random_ = random.fork(1);
    pieces.for_chunks(turn, [&](std::uint64_t chunk) {
      windows_.load(pieces.corpus().read_chunk(chunk, pieces.chunk_length(), buffer_),
                    random.fork(0));
    });
    noise_.share_among(examples_in_step());
    // A skip-gram window is several examples, so fewer lanes fill a step.
    noise_lanes_ = cbow_ ? noise_.sharing() : (noise_.sharing() + kRun - 1) / kRun;
    windows_.draw_reaches(random, has_tree() ? 1 : noise_lanes_);
  }

  void claim(const Claim& claim) const override {
    const std::span<const WordId> words = windows_.words();
    claim(kInputs, words);
    if (has_tree()) {
      for (const WordId word : words) claim(kNodes, plan_.tree.nodes(word));
    }
    if (plan_.noise.draws == 0) return;
    claim(kOutputs, words);
    noise_.foresee(noise_random_, cbow_ ? words.size() : windows_.most_pairs(noise_lanes_),
                   [&](std::span<const WordId> ids) { claim(kOutputs, ids); });
  }

  void begin(std::span<Rows* const> rows, const Seat& seat) override {
    rows_ = rows;
    seat_ = &seat;
    tally_ = {windows_.words_read(), windows_.words().size()};
    resolve_inputs(*rows[kInputs]);
    in_tree_ = has_tree();
    in_tree_ ? begin_walk(tree_, kNodes) : begin_walk(noise_, kOutputs);
  }

  bool advance() override {
    if (!in_tree_) return walk_turn(noise_, noise_lanes_);
    if (walk_turn(tree_, 1)) return true;
    in_tree_ = false;
    if (plan_.noise.draws > 0) begin_walk(noise_, kOutputs);
    return plan_.noise.draws > 0;
  }

  [[nodiscard]] Tally tally() const override { return tally_; }

 private:
  static constexpr int kRun = 4;

  [[nodiscard]] bool has_tree() const { return plan_.settings.hs != 0; }

  /// How many examples can take their gradients at once. Those on one row add up, and too large a
  /// sum overshoots. So a step holds fewer as the rate rises, and as rows repeat within it: in
  /// this chunk's windows, or among the noise. Text at the usual rates fills its steps.
  [[nodiscard]] double examples_in_step() const {
    const double repeated =
        windows_.repetition() * (cbow_ ? plan_.settings.mean_context() * 4 : 16);
    const double load =
        std::max(rates_.first, rates_.last) * (1 + repeated + 2 * plan_.noise.busiest);
    const double most_load = cbow_ ? 1.1 : 0.55;
    return most_load / std::max(load, 1e-9);
  }

  void resolve_inputs(Rows& rows) {
    const std::span<const WordId> words = windows_.words();
    inputs_.resize(words.size());
    rows.resolve(words, inputs_.data());
    for (std::size_t at = 0; !frozen_.empty() && at < words.size(); ++at)
      inputs_.push_back(frozen_[words[at]] != 0 ? discard_.data : inputs_[at]);
  }

  template <class Objective>
  void begin_walk(Objective& objective, Role outputs) {
    const std::span<const WordId> words = windows_.words();
    Step step = objective.begin(words, *rows_[outputs], noise_random_,
                                words.size() * (cbow_ ? 1 : 2 * static_cast<std::size_t>(window_)));
    step.sum_context = cbow_ && plan_.settings.cbow_mean == 0;
    // More noise words lower every score, by the logarithm of their number.
    step.hopeless_margin = 6 + std::log(std::max(static_cast<float>(plan_.noise.draws) / 10, 1.0F));
    step.update_shift = frozen_.empty() ? 0 : std::ssize(words);
    queue_.begin(step, *seat_);
    turn_ = 0;
    tally_.examples = 0;
  }

  template <class Objective>
  bool walk_turn(Objective& objective, int lanes) {
    const int turns = windows_.turns(lanes);
    if (turn_ == turns) {
      objective.flush();
      tally_.loss += queue_.finish();
      return false;
    }
    const auto rate = static_cast<float>(rates_.at(static_cast<double>(turn_) / turns));
    // A window's words are alike. All in one step, they would push its noise words one way at
    // once, so the lanes take turns with a few each.
    const int run = cbow_ || lanes == 1 ? 2 * window_ : kRun;
    for (int from = 0; from < 2 * windows_.reach(turn_); from += run) {
      windows_.walk(turn_, lanes, [&](Window window) {
        if (from < window.count) add_examples(objective, window, from, from + run, rate);
      });
    }
    ++turn_;
    return true;
  }

  /// Those of the window's context words from `from` up to `to`. CBOW has one example of them all.
  template <class Objective>
  void add_examples(Objective& objective, Window window, int from, int to, float rate) {
    float* const* const context = inputs_.data() + window.first;
    const int gap = window.gap(), last = static_cast<int>(windows_.words().size()) - 1;
    if (from == 0)
      queue_.draft().fetch(
          inputs_[static_cast<std::size_t>(std::min(window.centre + window_, last))]);
    objective.open(static_cast<std::size_t>(window.centre), rate);
    to = std::min(to, window.count);
    if (cbow_) {
      objective.add(context, window.count, gap);
    } else {
      // As in word2vec.c, each context word predicts the centre.
      for (int index = from; index < to; ++index)
        objective.add(context + index + (index >= gap ? 1 : 0), 1, 1);
    }
    objective.close();
    tally_.examples += static_cast<std::uint64_t>(cbow_ ? 1 : to - from);
  }

  const Plan& plan_;
  const bool cbow_;
  const int window_;
  int noise_lanes_ = 1;
  Rates rates_{};
  std::span<const std::uint8_t> frozen_;
  Matrix discard_;
  Windows windows_;
  StepQueue queue_;
  NoiseObjective noise_;
  TreeObjective tree_;
  std::vector<WordId> buffer_;
  Random noise_random_{0};
  std::span<Rows* const> rows_;
  const Seat* seat_ = nullptr;
  // Each word's row; then, if any rows are frozen, where each word's update goes.
  std::vector<float*> inputs_;
  bool in_tree_ = false;
  int turn_ = 0;
  Tally tally_;
};

}  // namespace

// The text that all workers hold at once is what each of them has not seen, so it is kept to a
// small share of the epoch. Chunks shrink first, and then workers stay idle.
Cut Word2Vec::cut(const Corpus& corpus, std::size_t workers) const {
  const std::size_t pieces = 128 * std::max<std::size_t>(workers, 2);
  return {.chunk_length = std::clamp<std::size_t>(corpus.size() / pieces, 512, 16'384),
          .pieces_per_worker = 32};
}

double Word2Vec::runaway_loss() const {
  constexpr double kLossOfPair = 50;  // An untrained pair has 0.69.
  const double depth = plan.settings.hs != 0 ? std::log2(plan.keep_thresholds.size()) + 1 : 0;
  return kLossOfPair * (depth + (plan.noise.draws > 0 ? plan.noise.draws + 1 : 0));
}

std::unique_ptr<Learner> Word2Vec::learner(const Model& model) const {
  return std::make_unique<WindowLearner>(plan, model);
}

}  // namespace zipfvec
