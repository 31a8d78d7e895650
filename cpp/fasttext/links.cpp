#include "fasttext/links.h"

#include <cmath>

#include "base/error.h"
#include "fasttext/rounding.h"
#include "kernels/dispatch.h"
#include "objectives/huffman.h"

namespace zipfvec::fasttext {
namespace {

using classify::Scored;

float largest_of(const Scored& scored, const Kernels& kernels) {
  return kernels.measure(scored.scores.data(), static_cast<int>(scored.scores.size())).largest;
}

bool comes_before(Choice a, Choice b) {
  return a.probability != b.probability ? a.probability > b.probability : a.label > b.label;
}

/// The best of the labels that it is offered.
class Podium {
 public:
  explicit Podium(Wanted wanted) : most_(wanted.most), bar_(wanted.threshold) {}

  /// A lower probability cannot get on it.
  [[nodiscard]] float bar() const { return bar_; }

  void offer(Choice choice) {
    if (choice.probability < bar_) return;
    if (heap_.size() == most_) {
      if (!comes_before(choice, heap_.front())) return;
      std::ranges::pop_heap(heap_, comes_before);
      heap_.pop_back();
    }
    heap_.push_back(choice);
    std::ranges::push_heap(heap_, comes_before);
    if (heap_.size() == most_) bar_ = heap_.front().probability;
  }

  std::vector<Choice> sorted() && {
    std::ranges::sort(heap_, comes_before);
    return std::move(heap_);
  }

 private:
  std::size_t most_;
  float bar_;
  std::vector<Choice> heap_;
};

class Exclusive final : public Link {
 public:
  explicit Exclusive(const Model& model) : model_(model), labels_(model.contents.labels()) {}

  void probabilities(Text text, const Scored& scored, float* found) const override {
    normalise(text, scored);
    std::ranges::copy(scored.scores, found);
  }

  [[nodiscard]] std::vector<Choice> best(Text text, const Scored& scored,
                                         Wanted wanted) const override {
    normalise(text, scored);
    Podium podium(wanted);
    for (WordId label = 0; label < labels_; ++label) podium.offer({scored.scores[label], label});
    return std::move(podium).sorted();
  }

  [[nodiscard]] std::vector<float> voices(WordId label) const override {
    std::vector<float> found(labels_, -1 / static_cast<float>(labels_));
    found[label] += 1;
    return found;
  }

 private:
  void normalise(Text text, const Scored& scored) const {
    Rounding rounding(model_, text, scored.rows, largest_of(scored, kernels_));
    kernels_.normalise(scored.scores.data(), labels_);
    if (!rounding.may_matter() || !rounding.matters_to(largest_of(scored, kernels_))) return;
    for (std::size_t label = 0; label < labels_; ++label)
      scored.scores[label] = rounding.score(label);
    kernels_.normalise(scored.scores.data(), labels_);
  }

  const Kernels& kernels_ = chosen_kernels();
  const Model& model_;
  std::size_t labels_;
};

/// A sigmoid for each label, which rises in steps of up to 0.008. At the edge of one, the last bit
/// of a score matters.
class Steps final : public Link {
 public:
  explicit Steps(const Model& model) : model_(model) {
    for (std::size_t step = 0; step < heights_.size(); ++step) {
      const float score = static_cast<float>(step) / kStepsInOne - kReach;
      heights_[step] = static_cast<float>(1 / (1 + std::exp(-double{score})));
    }
  }

  void probabilities(Text text, const Scored& scored, float* found) const override {
    settle(text, scored, 0);
    std::ranges::transform(scored.scores, found, [&](float score) { return height(score); });
  }

  [[nodiscard]] std::vector<Choice> best(Text text, const Scored& scored,
                                         Wanted wanted) const override {
    const auto ranked = [&] {
      Podium podium(wanted);
      for (WordId label = 0; const float score : scored.scores)
        podium.offer({height(score), label++});
      return podium;
    };
    Podium podium = ranked();
    if (settle(text, scored, podium.bar() - kHighestStep)) podium = ranked();
    return std::move(podium).sorted();
  }

  [[nodiscard]] std::vector<float> voices(WordId label) const override {
    std::vector<float> found(model_.contents.labels());
    found[label] = 1;
    return found;
  }

 private:
  static constexpr float kReach = 8, kStepsInOne = 32, kHighestStep = 0.008F;

  [[nodiscard]] float height(float score) const {
    if (score < -kReach || score > kReach) return score > 0 ? 1 : 0;
    return heights_[static_cast<std::size_t>((score + kReach) * kStepsInOne)];
  }

  /// Mends the doubtful scores that may reach `bar`. False if there are none.
  bool settle(Text text, const Scored& scored, float bar) const {
    std::vector<std::size_t> doubtful;
    const auto shows = [&](float doubt) {
      doubtful.clear();
      for (std::size_t label = 0; label < scored.scores.size(); ++label) {
        const float high = height(scored.scores[label] + doubt);
        if (high >= bar && high != height(scored.scores[label] - doubt)) doubtful.push_back(label);
      }
      return !doubtful.empty();
    };
    Rounding rounding(model_, text, scored.rows, largest_of(scored, kernels_));
    if (!rounding.matters(shows)) return false;
    for (const std::size_t label : doubtful) scored.scores[label] = rounding.score(label);
    return true;
  }

  const Kernels& kernels_ = chosen_kernels();
  const Model& model_;
  std::array<float, static_cast<std::size_t>(2 * kReach * kStepsInOne) + 1> heights_{};
};

class Tree final : public Link {
 public:
  Tree(const Model& model, MatrixView nodes)
      : model_(model),
        labels_(static_cast<WordId>(model.contents.labels())),
        merges_(fasttext_merges(model.contents.label_counts())),
        nodes_(nodes) {}

  void probabilities(Text text, const Scored& scored, float* found) const override {
    settle(text, scored);
    descend(
        scored, [] { return -1.0F; }, [&](Choice leaf) { found[leaf.label] = leaf.probability; });
  }

  [[nodiscard]] std::vector<Choice> best(Text text, const Scored& scored,
                                         Wanted wanted) const override {
    settle(text, scored);
    return search(scored, wanted);
  }

  [[nodiscard]] float floor() const override { return 0; }

  [[nodiscard]] std::vector<float> voices(WordId label) const override {
    std::vector<float> found(labels_);
    for (std::size_t slot = 0, node = label; slot < merges_.size(); ++slot) {
      if (merges_[slot] != node) continue;
      found[slot / 2] = slot % 2 == 0 ? 1 : -1;
      node = labels_ + slot / 2;
    }
    return found;
  }

 private:
  [[nodiscard]] std::vector<Choice> search(const Scored& scored, Wanted wanted) const {
    Podium podium({wanted.most, wanted.threshold + kFloor});
    descend(
        scored, [&] { return podium.bar(); }, [&](Choice leaf) { podium.offer(leaf); });
    return std::move(podium).sorted();
  }

  void settle(Text text, const Scored& scored) const {
    Rounding rounding(model_, text, scored.rows, largest_of(scored, kernels_));
    if (!rounding.may_matter() || !rounding.matters_to(search(scored, {1, -1})[0].probability))
      return;
    if (nodes_.rows > 0) return void(std::ranges::copy(rounding.mean(), scored.scores.begin()));
    for (std::size_t row = 0; row + 1 < labels_; ++row) scored.scores[row] = rounding.score(row);
  }

  [[nodiscard]] float sigmoid(const Scored& scored, WordId row) const {
    constexpr float kMostExponent = 80;  // Subnormal numbers are slow.
    float score = 0, square = 0;
    if (nodes_.rows == 0) {
      score = scored.scores[row];
    } else {
      kernels_.project(
          {nodes_.row(row), 1, nodes_.columns, 0, scored.scores.data(), &score, &square});
    }
    if (std::isnan(score)) throw_not_finite();
    return 1 / (1 + std::exp(std::min(-score, kMostExponent)));
  }

  /// Takes the likelier branch first, and leaves out those under `bar()`.
  template <class Bar, class Reach>
  void descend(const Scored& scored, const Bar& bar, const Reach& reach) const {
    std::vector<Choice> open;
    open.reserve(64);
    for (open.push_back({1, static_cast<WordId>(merges_.size())}); !open.empty();) {
      const auto [share, node] = open.back();
      open.pop_back();
      if (share < bar()) continue;
      if (node < labels_) {
        reach(Choice{share, node});
        continue;
      }
      const std::size_t row = node - labels_;
      const float first = sigmoid(scored, row);
      const std::array<Choice, 2> children{{{share * (first + kFloor), merges_[2 * row]},
                                            {share * (1 - first + kFloor), merges_[2 * row + 1]}}};
      open.push_back(children[first > 0.5F ? 1 : 0]);
      open.push_back(children[first > 0.5F ? 0 : 1]);
    }
  }

  const Kernels& kernels_ = chosen_kernels();
  const Model& model_;
  WordId labels_;
  Merges merges_;
  MatrixView nodes_;
};

}  // namespace

std::unique_ptr<Link> link_of(const Model& model, MatrixView nodes) {
  const std::int32_t loss = model.contents.header.loss;
  if (loss == kTree) return std::make_unique<Tree>(model, nodes);
  if (loss == kSoftmax) return std::make_unique<Exclusive>(model);
  return std::make_unique<Steps>(model);
}

}  // namespace zipfvec::fasttext
