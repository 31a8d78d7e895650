#include <doctest.h>

#include <numeric>
#include <utility>

#include "sharing/replica.h"
#include "training.h"

namespace zipfvec {
namespace {

using Text = std::vector<WordId>;

std::vector<Text> texts_of(const Encoded& encoded) {
  std::vector<Text> texts(1);
  for (const WordId id : encoded.ids())
    id == kSentenceEnd ? void(texts.emplace_back()) : texts.back().push_back(id);
  texts.pop_back();
  return texts;
}

TEST_CASE("the pieces give each whole text once, with its number") {
  std::string lines = "\n" + random_text(5000, 50, 1) + "\n\n\n";
  for (int word = 0; word < 9000; ++word) lines += "long ";
  const Encoded encoded = encode_text(lines + "\n" + random_text(3000, 50, 2), 3, 2, {}, true);
  const std::vector<Text> expected = texts_of(encoded);
  CHECK(expected.front().empty());
  for (const std::size_t length : {1, 2, 7, 512, 1024, 100'000}) {
    const Pieces pieces(encoded.corpus, {length, 3}, Random(length), 1);
    std::vector<Text> found(expected.size());
    std::vector<WordId> buffer;
    std::size_t visits = 0;
    for (std::uint64_t piece = 0; piece < pieces.count(); ++piece) {
      pieces.for_texts(piece, buffer, [&](std::uint64_t number, std::span<const WordId> words) {
        found.at(number).assign(words.begin(), words.end());
        ++visits;
      });
    }
    CHECK(visits == expected.size());
    CHECK((found == expected));
  }
}

// Neither table is where word2vec has its like, and the labels' rows are not the words'.
constexpr std::size_t kOfLabels = 0, kOfWords = 1, kLabels = 3, kColumns = 8;

WordId label_of(std::uint64_t text) { return static_cast<WordId>(text / 7 % kLabels); }

/// Each word's row, times a label's, learns whether its text has that label.
class LabelLearner final : public Learner {
 public:
  void load(const Pieces& pieces, std::uint64_t piece, Rates rates) override {
    words_.clear(), answers_.clear();
    rate_ = static_cast<float>(rates.first);
    pieces.for_texts(piece, buffer_, [&](std::uint64_t number, std::span<const WordId> words) {
      words_.insert(words_.end(), words.begin(), words.end());
      answers_.resize(words_.size(), label_of(number));
    });
  }
  void claim(const Claim& claim) const override {
    claim(kOfWords, words_);
    claim(kOfLabels, labels_);
  }
  void begin(std::span<Rows* const> rows, const PoolThread& /*thread*/) override {
    inputs_.resize(words_.size());
    rows[kOfWords]->resolve(words_, inputs_.data());
    rows[kOfLabels]->resolve(labels_, outputs_.data());
  }
  bool advance() override {
    for (std::size_t at = 0; at < words_.size(); ++at) {
      for (const WordId label : labels_) {
        float *input = inputs_[at], *output = outputs_[label];
        const float score = std::inner_product(input, input + kColumns, output, 0.0F);
        const float step = rate_ * ((label == answers_[at] ? 1.0F : 0.0F) - score);
        for (std::size_t column = 0; column < kColumns; ++column)
          output[column] +=
              step * std::exchange(input[column], input[column] + step * output[column]);
      }
    }
    return false;
  }
  [[nodiscard]] Tally tally() const override {
    return {words_.size(), words_.size(), words_.size()};
  }

 private:
  const std::array<WordId, kLabels> labels_{0, 1, 2};
  std::array<float*, kLabels> outputs_{};
  std::vector<float*> inputs_;
  std::vector<WordId> buffer_, words_, answers_;
  float rate_ = 0;
};

struct Labelling final : Method {
  static Plan plan_of(const Settings& settings, std::span<const std::uint64_t> counts) {
    const std::size_t words = counts.size();
    Plan plan(settings, {{"labels", kLabels, kColumns, 0.3, 1}, {"words", words, kColumns, 0.3, 2}},
              counts, std::vector<double>(words, 1));
    plan.uses[kOfLabels] = {
        Role::kOutput, std::vector(kLabels, 1.0F), {0, 1, 2}, {0, 1, 2}, kOfWords};
    plan.uses[kOfWords] = {Role::kInput, std::vector(words, 0.05F), {}, {0, 1, 2, 3}, kOfLabels};
    return plan;
  }

  using Method::Method;
  [[nodiscard]] Cut cut(const Corpus&, std::size_t) const override { return {100}; }
  [[nodiscard]] LossBounds loss_bounds() const override { return {1, 1}; }
  [[nodiscard]] std::unique_ptr<Learner> learner(const Model&) const override {
    return std::make_unique<LabelLearner>();
  }
};

TEST_CASE("a model with labels trains on the deterministic driver, by its tables' roles") {
  std::string lines;
  Random random(1);
  for (int text = 0; text < 2000; ++text) {
    for (std::uint64_t word = random.below(text % 500 == 0 ? 400 : 9); word > 0; --word)
      lines += concat(label_of(text), 'w', random.below(20), ' ');
    lines += '\n';
  }
  const Encoded text = encode_text(lines, 1, 2, {}, true);
  for (const std::int64_t shards : {1, 6}) {
    const Labelling method(Labelling::plan_of({.workers = 2, .deterministic = 1, .shards = shards},
                                              text.vocabulary.counts));
    Trainer trainer(method);
    const Pass pass{0, {0.05, 0}};
    const auto& shapes = method.plan.shapes;
    trainer.load(std::vector<TableSource>(shapes.begin(), shapes.end()), text.corpus, pass);
    CHECK(trainer.train(text.corpus, pass, [](const Tally&) {}).words ==
          text.corpus.totals().words);
    const Model& model = trainer.model().tables();
    for (WordId word = 0; word < text.vocabulary.size(); ++word) {
      const float* const row = model[kOfWords].row(word);
      const auto label = static_cast<WordId>(text.vocabulary.words.word(word)[0] - '0');
      CHECK(std::inner_product(row, row + kColumns, model[kOfLabels].row(label), 0.0F) > 0.7);
    }
    const Replica replica(method.plan, model);
    CHECK(replica.curvature(kOfWords)->across == damping::kRoundAcrossInputs);
    CHECK(replica.curvature(kOfLabels)->across == damping::kRoundAcrossOutputs);
  }
}

}  // namespace
}  // namespace zipfvec
