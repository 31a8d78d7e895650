#include "classify/learner.h"

#include <cmath>
#include <numeric>

namespace zipfvec::classify {
namespace {

/// Each visit to a text leaves out this share of its features.
constexpr float kDropped = 0.3F;
/// A smaller slope is taken for none, and a larger one is cut.
constexpr float kLeastSlope = 0.003F, kMostSlope = 2;
/// A step of this size takes a text's scores to their margins, so a heavy text takes no more.
constexpr float kMostStep = 1;
/// With label vectors, this many texts are scored at once.
constexpr std::size_t kTextsInStep = 12;

/// The loss of a score s that should be at least 1 is max(0, 1 - s)^2 / 2, so its slope is the
/// shortfall. A feature's row moves by its weight times the slopes, through any label vectors.
class HingeLearner final : public Learner {
 public:
  HingeLearner(const Classifier& method, const Model& model)
      : method_(method),
        kernels_(method.plan.kernels),
        weigher_(method.texts, method.features, method.common),
        layer_(method.design.offsets, model[kFeatureRows].columns, model[kLabelVectors].rows > 0),
        sums_(layer_.has_vectors() ? kTextsInStep : 1, model[kFeatureRows].columns),
        slopes_(sums_.rows, layer_.labels()),
        change_(1, sums_.columns),
        labels_(model[kLabelVectors].rows),
        vectors_(labels_.size()) {
    std::iota(labels_.begin(), labels_.end(), 0);
  }

  void load(const Pieces& pieces, std::uint64_t piece, Rates rates) override {
    rates_ = rates;
    tally_ = {};
    examples_.clear();
    size_ = 0;
    Random random = pieces.random(piece);
    pieces.for_texts(piece, buffer_, [&](std::uint64_t number, std::span<const WordId> words) {
      tally_.words += words.size();
      if (method_.answers.weights[number] == 0) return;
      tally_.kept_words += words.size();
      add(number, weigher_.weigh(words), random);
      std::swap(examples_.back(), examples_[random.below(examples_.size())]);
    });
    tally_.examples = examples_.size();
  }

  void claim(const Claim& claim) const override {
    claim(kFeatureRows, std::span(ids_).first(size_));
    claim(kLabelVectors, labels_);
  }

  void begin(std::span<Rows* const> rows, const PoolThread& thread) override {
    thread.throw_if_cancelled();
    done_ = 0;
    rows_.resize(ids_.size());
    rows[kFeatureRows]->resolve(std::span(ids_).first(size_), rows_.data());
    rows[kLabelVectors]->resolve(labels_, vectors_.data());
    layer_.load(vectors_);  // They learn so slowly that a copy serves for the piece.
  }

  bool advance() override {
    const double progress = static_cast<double>(done_) / static_cast<double>(examples_.size() + 1);
    const auto rate = static_cast<float>(rates_.at(progress));
    const std::span step =
        std::span(examples_).subspan(done_, std::min(sums_.rows, examples_.size() - done_));
    for (std::size_t at = 0; at < step.size(); ++at)
      kernels_.sum_rows(rows_of(step[at]), sums_.row(at));
    layer_.score(sums_.slice(0, step.size()), slopes_);
    for (std::size_t at = 0; at < step.size(); ++at) learn(step[at], at, rate);
    return (done_ += step.size()) < examples_.size();
  }

  [[nodiscard]] Tally tally() const override { return tally_; }

 private:
  struct Example {
    std::uint64_t text;
    std::size_t first, end;  // In `ids_`.
  };

  void add(std::uint64_t text, Bag bag, Random& random) {
    constexpr auto kFirstKept = static_cast<std::uint16_t>(kDropped * 0x10000);
    if (ids_.size() < size_ + bag.rows.size()) ids_.resize(2 * (size_ + bag.rows.size()));
    weights_.resize(ids_.size());
    const std::size_t first = size_;
    std::size_t end = first;
    std::uint64_t dice = 0;
    for (std::size_t at = 0; at < bag.rows.size(); ++at) {
      dice = at % 4 == 0 ? random.next() : dice >> 16;
      ids_[end] = bag.rows[at];
      weights_[end] = bag.weights[at] * (1 / (1 - kDropped));
      end += static_cast<std::uint16_t>(dice) >= kFirstKept ? 1 : 0;
    }
    examples_.push_back({text, first, size_ = end});
  }

  [[nodiscard]] WeightedRows rows_of(const Example& example) const {
    return {rows_.data() + example.first, weights_.data() + example.first,
            example.end - example.first, sums_.stride};
  }

  /// Turns scores into slopes, and returns the loss.
  float find_slopes(std::span<float> scores, std::span<const WordId> own) {
    const auto slope = [](float shortfall) {
      return shortfall >= kLeastSlope ? std::min(shortfall, kMostSlope) : 0;
    };
    own_slopes_.clear();
    for (const WordId label : own) own_slopes_.push_back(slope(1 - scores[label]));
    for (float& score : scores) score = -slope(1 + score);
    for (std::size_t at = 0; at < own.size(); ++at) scores[own[at]] = own_slopes_[at];
    return kernels_.measure(scores.data(), static_cast<int>(scores.size())).square / 2;
  }

  void learn(const Example& example, std::size_t place, float rate) {
    const std::span slopes(slopes_.row(place), slopes_.columns);
    const float loss = find_slopes(slopes, method_.answers.of(example.text));
    if (loss == 0) return;
    const float weight = method_.answers.weights[example.text];
    tally_.loss += weight * loss;
    float step = std::min(rate * weight, kMostStep) * (1 - kDropped);
    const float* change = slopes.data();
    if (layer_.has_vectors()) {
      step /= through_vectors(slopes, sums_.row(place), step);
      change = change_.data;
    }
    const std::vector<float>& paces = method_.design.paces;
    for (std::size_t at = example.first; at < example.end && ids_[at] < paces.size(); ++at)
      weights_[at] *= paces[ids_[at]];
    kernels_.add_to_rows(rows_of(example), change, step);
  }

  /// Finds the rows' change, and trains the vectors. Many of those overlap in so few columns that
  /// their pulls add up, so this returns what the step must be divided by.
  float through_vectors(std::span<const float> slopes, const float* sum, float step) {
    active_.clear(), active_slopes_.clear();
    for (std::size_t label = 0; label < slopes.size(); ++label) {
      if (slopes[label] == 0) continue;
      active_.push_back(vectors_[label]);
      active_slopes_.push_back(slopes[label]);
    }
    const WeightedRows active{active_.data(), active_slopes_.data(), active_.size(), sums_.stride};
    kernels_.sum_rows(active, change_.data);
    kernels_.add_to_rows(active, sum, step * kVectorsRate);
    return 1 + static_cast<float>(active.count) / static_cast<float>(sums_.columns);
  }

  const Classifier& method_;
  const Kernels& kernels_;
  TextWeigher weigher_;
  OutputLayer layer_;
  Matrix sums_, slopes_, change_;
  std::vector<WordId> labels_, buffer_;
  std::vector<float*> vectors_, active_;
  std::vector<float> active_slopes_, own_slopes_;
  // The first `size_` of each are the piece's features, text after text.
  std::vector<WordId> ids_;
  std::vector<float> weights_;
  std::vector<float*> rows_;
  std::size_t size_ = 0;
  std::vector<Example> examples_;
  std::size_t done_ = 0;
  Rates rates_{};
  Tally tally_;
};

}  // namespace

std::unique_ptr<Learner> hinge_learner(const Classifier& method, const Model& model) {
  return std::make_unique<HingeLearner>(method, model);
}

}  // namespace zipfvec::classify
