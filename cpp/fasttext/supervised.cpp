#include "fasttext/supervised.h"

#include <cmath>
#include <limits>
#include <numeric>

#include "base/error.h"

namespace zipfvec::fasttext {
namespace {

/// A smaller slope is taken for none. fastText's own sigmoid is flat from there on.
constexpr float kLeastSlope = 3.4e-4F;

/// Every text writes to the outputs, so threads train copies of them. With a sigmoid for each label
/// those would diverge, and the threads share one.
TableUse use_of_outputs(const Lesson& lesson) {
  const std::span counts = lesson.contents().label_counts();
  const std::int32_t loss = lesson.contents().header.loss;
  TableUse use;
  use.role = Role::kOutput;
  if (loss != kSoftmax && loss != kTree) return use;
  for (const std::uint64_t count : counts)
    use.activity.push_back(static_cast<float>(count) /
                           static_cast<float>(lesson.texts.corpus.size()));
  if (loss == kTree) {
    const Merges merges = fasttext_merges(counts);
    for (std::size_t at = 0; at < merges.size(); at += 2)
      use.activity.push_back(use.activity[merges[at]] + use.activity[merges[at + 1]]);
    use.activity.erase(use.activity.begin(), use.activity.begin() + std::ssize(counts));
  }
  // A tree's busiest nodes come last.
  use.hot.resize(
      std::min(use.activity.size(), loss == kTree ? damping::kHotLabelNodes : counts.size()));
  std::iota(use.hot.begin(), use.hot.end(), use.activity.size() - use.hot.size());
  use.known_curvature = damping::kLabelCurvature;
  return use;
}

Plan plan_of(const Settings& settings, const Lesson& lesson) {
  const Contents& contents = lesson.contents();
  const auto columns = static_cast<std::size_t>(contents.header.dim);
  std::vector<TableShape> shapes{{"inputs", lesson.rows(), columns, 1.0 / contents.header.dim,
                                  static_cast<std::uint64_t>(settings.seed)},
                                 {"outputs", contents.labels(), columns}};
  require_model_memory(shapes);
  Settings without_noise = settings;
  without_noise.negative = 0;
  Plan plan(without_noise, std::move(shapes),
            std::vector<std::uint64_t>(lesson.texts.vocabulary.size() + 1, 1), {});
  plan.uses[kTextRows].role = Role::kInput;
  plan.uses[kLabelRows] = use_of_outputs(lesson);
  return plan;
}

/// The slope of an output's score is its truth less its probability. The output moves by the slope
/// times the text's mean, and each of the n rows by 1 / n of the slopes times the outputs.
class MeanLearner final : public Learner {
 public:
  explicit MeanLearner(const Supervised& method)
      : method_(method),
        kernels_(method.plan.kernels),
        header_(method.lesson.contents().header),
        labels_(method.lesson.contents().labels()),
        meets_all_(header_.loss == kSoftmax || header_.loss == kOneVsAll),
        mean_(1, static_cast<std::size_t>(header_.dim)),
        change_(1, mean_.columns),
        part_(1, mean_.columns),
        slopes_(1, labels_),
        outputs_(meets_all_ ? labels_ : 0) {
    std::iota(outputs_.begin(), outputs_.end(), 0);
  }

  void load(const Pieces& pieces, std::uint64_t piece, Rates rates) override {
    rates_ = rates;
    tally_ = {};
    examples_.clear(), line_.rows.clear(), line_.labels.clear();
    if (!meets_all_) outputs_.clear(), truths_.clear();
    Random random = pieces.random(piece);
    pieces.for_texts(piece, buffer_, [&](std::uint64_t, std::span<const WordId> words) {
      tally_.words += words.size();
      const Range rows{line_.rows.size()}, labels{line_.labels.size()};
      method_.lesson.read(words, scratch_, line_);
      if (line_.rows.size() == rows.first) return;
      add({rows.first, line_.rows.size()}, {labels.first, line_.labels.size()}, random);
      std::swap(examples_.back(), examples_[random.below(examples_.size())]);
    });
    tally_.kept_words = tally_.words;
    tally_.examples = examples_.size();
  }

  void claim(const Claim& claim) const override {
    claim(kTextRows, line_.rows);
    claim(kLabelRows, outputs_);
  }

  void begin(std::span<Rows* const> rows, const PoolThread& thread) override {
    thread.throw_if_cancelled();
    done_ = 0;
    input_rows_.resize(line_.rows.size());
    output_rows_.resize(outputs_.size());
    rows[kTextRows]->resolve(line_.rows, input_rows_.data());
    rows[kLabelRows]->resolve(outputs_, output_rows_.data());
  }

  bool advance() override {
    if (done_ == examples_.size()) return false;
    const double progress = static_cast<double>(done_) / static_cast<double>(examples_.size());
    learn(examples_[done_], static_cast<float>(rates_.at(progress)));
    return ++done_ < examples_.size();
  }

  [[nodiscard]] Tally tally() const override { return tally_; }

 private:
  struct Range {
    std::size_t first, end = 0;

    [[nodiscard]] std::size_t size() const { return end - first; }
  };
  struct Example {
    Range rows, labels, outputs;
  };

  void add(Range rows, Range labels, Random& random) {
    if (header_.loss != kOneVsAll) {
      labels.first += random.below(labels.size());
      labels.end = labels.first + 1;
    }
    const std::size_t first = meets_all_ ? 0 : outputs_.size();
    if (!meets_all_) add_outputs(line_.labels[labels.first], random);
    examples_.push_back({rows, labels, {first, outputs_.size()}});
    if (ones_.size() < rows.size()) ones_.resize(rows.size(), 1);
  }

  void add_outputs(WordId label, Random& random) {
    const auto meet = [&](std::size_t row, bool is_true) {
      outputs_.push_back(static_cast<WordId>(row));
      truths_.push_back(is_true ? 1 : 0);
    };
    if (header_.loss == kTree) {
      const float* sign = method_.tree.signs(label);  // fastText has the root's row last.
      for (const WordId node : method_.tree.nodes(label)) meet(labels_ - 2 - node, *sign++ > 0);
      return;
    }
    meet(label, true);
    for (int drawn = 0; labels_ > 1 && drawn < header_.neg;) {
      WordId other = 0;
      method_.noise.draw(random, {&other, 1});
      if (other != label) meet(other, false), ++drawn;
    }
  }

  /// Turns the scores into slopes.
  void find_slopes(Range outputs, Range labels, std::span<float> scores) {
    if (header_.loss == kSoftmax) {
      kernels_.normalise(scores.data(), scores.size());
      for (float& score : scores) score = -score;
    } else {
      for (float& score : scores) score /= 2;
      kernels_.tanh(scores.data(), padded_width(scores.size()));
      for (float& score : scores) score = -(1 + score) / 2;
    }
    if (!meets_all_) {
      std::transform(scores.begin(), scores.end(), truths_.data() + outputs.first, scores.begin(),
                     std::plus{});
      return;
    }
    const std::span own = std::span(line_.labels).subspan(labels.first, labels.size());
    std::ranges::sort(own);
    for (std::size_t at = 0; at < own.size(); ++at)
      scores[own[at]] += at == 0 || own[at] != own[at - 1] ? 1 : 0;
  }

  /// Lists the outputs whose slopes count, and returns the loss.
  double choose_active(std::span<const float> slopes, float* const* outputs) {
    // What a softmax leaves out must be small in sum.
    const bool is_softmax = header_.loss == kSoftmax;
    const float least = is_softmax ? 2 * kLeastSlope / static_cast<float>(labels_) : kLeastSlope;
    active_.resize(slopes.size()), active_slopes_.resize(slopes.size());
    std::size_t count = 0;
    for (std::size_t at = 0; at < slopes.size(); ++at) {
      active_[count] = outputs[at], active_slopes_[count] = slopes[at];
      count += std::abs(slopes[at]) < least ? 0 : 1;
    }
    active_.resize(count), active_slopes_.resize(count);
    double loss = 0, chance = 1;
    for (const float slope : active_slopes_) {
      if (is_softmax && slope < 0) continue;
      chance *= 1 + 1e-5 - std::abs(slope);
      if (chance < 1e-200) loss -= std::log(std::exchange(chance, 1));
    }
    return loss - std::log(chance);
  }

  void learn(const Example& example, float rate) {
    const std::size_t width = mean_.stride;
    const WeightedRows inputs{&input_rows_[example.rows.first], ones_.data(), example.rows.size(),
                              width};
    const float share = 1 / static_cast<float>(inputs.count);
    kernels_.sum_rows(inputs, mean_.data);
    for (float& value : std::span(mean_.data, width)) value *= share;
    bool has_change = false;
    // Noise may name a label twice, so its outputs take turns.
    const std::size_t at_once = header_.loss == kNoise ? 1 : example.outputs.size();
    for (std::size_t first = example.outputs.first; first < example.outputs.end; first += at_once) {
      if (!train_outputs({first, first + at_once}, example.labels, rate)) continue;
      if (std::exchange(has_change, true)) {
        std::transform(change_.data, change_.data + width, part_.data, change_.data, std::plus{});
      } else {
        std::swap(change_, part_);
      }
    }
    if (has_change) kernels_.add_to_rows(inputs, change_.data, rate * share);
  }

  /// Leaves their pull on the mean in `part_`. False if there is none.
  bool train_outputs(Range outputs, Range labels, float rate) {
    float* const* const rows = output_rows_.data() + outputs.first;
    const std::span slopes(slopes_.data, outputs.size());
    kernels_.dot_rows({rows, nullptr, slopes.size(), mean_.stride}, mean_.data, slopes.data());
    find_slopes(outputs, labels, slopes);
    tally_.loss += choose_active(slopes, rows);
    if (active_.empty()) return false;
    const WeightedRows active{active_.data(), active_slopes_.data(), active_.size(), mean_.stride};
    kernels_.sum_rows(active, part_.data);
    kernels_.add_to_rows(active, mean_.data, rate);
    return true;
  }

  const Supervised& method_;
  const Kernels& kernels_;
  const Header header_;
  const std::size_t labels_;
  /// Whether each text meets all outputs. Otherwise it has its own, each with a truth.
  const bool meets_all_;
  Matrix mean_, change_, part_, slopes_;
  Lesson::Scratch scratch_;
  Line line_;  // Of the whole piece.
  std::vector<WordId> outputs_, buffer_;
  std::vector<float> truths_, ones_, active_slopes_;
  std::vector<float*> input_rows_, output_rows_, active_;
  std::vector<Example> examples_;
  std::size_t done_ = 0;
  Rates rates_{};
  Tally tally_;
};

}  // namespace

Supervised::Supervised(const Settings& settings, const Lesson& given_lesson)
    : Method(plan_of(settings, given_lesson)), lesson(given_lesson) {
  const std::span counts = lesson.contents().label_counts();
  if (counts.empty()) throw Error("there are no labels");
  if (lesson.contents().header.loss == kTree) tree = HuffmanTree(fasttext_merges(counts));
  std::vector<double> weights(counts.size());
  std::ranges::transform(counts, weights.begin(), [](double count) { return std::sqrt(count); });
  noise = UnigramTable(noise_probabilities(weights));
}

Cut Supervised::cut(const Corpus& /*corpus*/, std::size_t workers) const {
  return lesson.texts.cut(workers);
}

// Slopes are bounded, so only a loss that is no number shows that the weights have run away.
LossBounds Supervised::loss_bounds() const {
  constexpr double kNever = std::numeric_limits<float>::max();
  return {.untrained = kNever, .runaway = kNever};
}

std::unique_ptr<Learner> Supervised::learner(const zipfvec::Model& /*model*/) const {
  return std::make_unique<MeanLearner>(*this);
}

}  // namespace zipfvec::fasttext
