#include <doctest.h>

#include <cmath>
#include <numeric>

#include "base/error.h"
#include "classify/calibrated.h"
#include "classify/census.h"
#include "classify/method.h"
#include "train/trainer.h"

namespace zipfvec::classify {
namespace {

const Alphabet& ascii() {
  static const Alphabet alphabet([](std::size_t) {
    std::vector<std::pair<Kind, std::string>> page(Alphabet::kPageSize, {Kind::kSpace, ""});
    for (char byte = '!'; byte < '~'; ++byte)
      page[byte] = {byte >= '0' ? Kind::kLetter : Kind::kSign, {byte}};
    return page;
  });
  return alphabet;
}

std::vector<Text> views_of(const std::vector<std::string>& lines) {
  std::vector<Text> views;
  views.reserve(lines.size());
  for (const std::string& line : lines) views.push_back({line.data(), line.size(), 1});
  return views;
}

TrainingTexts texts_of(const std::vector<std::string>& lines) {
  RawCorpus raw({2}, {});
  add_texts(raw, ascii(), views_of(lines));
  return TrainingTexts(raw);
}

/// Text n has the label n, counted round the labels. The tables start at random.
struct Lesson {
  Lesson(const std::vector<std::string>& lines, const Settings& settings, std::size_t labels,
         std::size_t vector_size)
      : texts(texts_of(lines)),
        flags(lines.size(), 1),
        census(texts, flags, flags, 1, {}),
        features(census.keys, std::vector<std::uint8_t>(census.keys.size(), 9), {}, {}),
        numbers(lines.size()),
        ends(lines.size()),
        weights(lines.size(), 1),
        offsets(labels, -0.5F),
        method(settings, texts, features, std::vector<float>(census.keys.size(), 0.01F),
               numbered(labels), {offsets, vector_size, {}}),
        trainer(method),
        model(trainer.model().tables()) {
    for (std::size_t table = 0; table < model.size(); ++table) {
      TableShape shape = method.plan.shapes[table];
      shape.range = table == kFeatureRows ? 0.1 : 0.3;
      trainer.model().start(table, shape, 1);
    }
  }

  Answers numbered(std::size_t labels) {
    std::iota(ends.begin(), ends.end(), 1);
    for (std::size_t text = 0; text < numbers.size(); ++text)
      numbers[text] = static_cast<WordId>(text % labels);
    return {numbers, ends, weights};
  }

  void train(std::uint64_t epoch, double rate) {
    trainer.train(texts.corpus, {epoch, {rate, rate}}, [](const Tally&) {});
  }

  [[nodiscard]] std::vector<double> table(std::size_t index) const {
    return {model[index].data, model[index].row(model[index].rows)};
  }

  TrainingTexts texts;
  std::vector<std::uint8_t> flags;
  Census census;
  Features features;
  std::vector<WordId> numbers;
  std::vector<std::int64_t> ends;
  std::vector<float> weights, offsets;
  Classifier method;
  Trainer trainer;
  Model model;
};

TEST_CASE("a classifier's step descends the gradient that finite differences give") {
  constexpr std::size_t kLabels = 5;
  constexpr double kRate = 0.1, kKept = 0.7;
  for (const std::size_t vector_size : {0, 20}) {
    Lesson lesson({"the card, the lost card"}, {.workers = 1}, kLabels, vector_size);
    const std::size_t stride = lesson.model[kFeatureRows].stride;
    std::vector<double> rows = lesson.table(kFeatureRows);
    const std::vector<double> vectors = lesson.table(kLabelVectors);
    lesson.train(0, kRate);
    const std::vector<double> after = lesson.table(kFeatureRows);

    std::vector<WordId> ids;
    lesson.texts.corpus.read(0, lesson.texts.corpus.size() - 1, ids);
    TextWeigher weigher(lesson.texts, lesson.features, lesson.method.common);
    const Bag bag = weigher.weigh(ids);
    std::vector<std::pair<std::size_t, double>> kept;  // The features that were not dropped.
    for (std::size_t at = 0; at < bag.rows.size(); ++at) {
      const std::size_t first = bag.rows[at] * stride;
      if (rows[first] != after[first]) kept.emplace_back(first, bag.weights[at] / kKept);
    }
    CHECK(kept.size() > bag.rows.size() / 2);
    CHECK(kept.size() < bag.rows.size());
    const auto loss = [&] {
      double sum = 0;
      for (std::size_t label = 0; label < kLabels; ++label) {
        double score = lesson.offsets[label];
        for (const auto& [first, weight] : kept) {
          score += weight * (vector_size == 0
                                 ? rows[first + label]
                                 : std::inner_product(&rows[first], &rows[first + vector_size],
                                                      &vectors[label * stride], 0.0));
        }
        sum += std::pow(std::max(0.0, label == 0 ? 1 - score : 1 + score), 2) / 2;
      }
      return sum;
    };
    const double overlap = vector_size > 0 ? 1 + double{kLabels} / 20 : 1;
    for (const auto& [first, weight] : kept) {
      for (std::size_t at = first; at < first + lesson.model[kFeatureRows].columns; ++at) {
        const double start = rows[at], before = loss();
        rows[at] += 1e-6;
        const double slope = (loss() - before) / 1e-6;
        rows[at] = start;
        CHECK(std::abs(after[at] - start + kRate * kKept * slope / overlap) < 1e-5);
      }
    }
  }
}

TEST_CASE("a deterministic classifier learns planted labels alike on any threads") {
  constexpr std::size_t kLabels = 7;
  std::vector<std::string> lines(6000);
  Random random(1);
  for (std::size_t text = 0; text < lines.size(); ++text) {
    lines[text] = concat("w", random.below(50), " own", text % kLabels, ", w", random.below(900));
    if (text % 1000 == 0) lines[text] += std::string(300, 'x') + std::string(300, '!');
  }
  for (const std::size_t vector_size : {0, 20}) {
    std::vector<std::vector<double>> results;
    for (const std::int64_t workers : {1, 3}) {
      Lesson lesson(lines, {.workers = workers, .deterministic = 1, .shards = 4}, kLabels,
                    vector_size);
      for (std::uint64_t epoch = 0; epoch < 2; ++epoch) lesson.train(epoch, 0.3);
      results.push_back(lesson.table(kFeatureRows));
      const CalibratedLabeller predictor(ascii(), lesson.features, lesson.model[kFeatureRows],
                                         lesson.model[kLabelVectors], lesson.offsets,
                                         {true, {4, 4, 4, 0}, std::vector<float>(kLabels)});
      const Matrix found(lines.size(), kLabels);
      predictor.probabilities(views_of(lines), found, {2});
      std::size_t sure = 0;
      for (std::size_t text = 0; text < lines.size(); ++text)
        sure += found.row(text)[text % kLabels] > 0.5F ? 1 : 0;
      CHECK(sure > lines.size() - 10);
      CHECK(predictor.pushes(views_of(lines)[0], 0).size() == 304);
    }
    CHECK((results[0] == results[1]));
  }
}

}  // namespace
}  // namespace zipfvec::classify
