#include "classify/method.h"

#include <cmath>
#include <limits>
#include <numeric>

#include "base/error.h"
#include "classify/learner.h"

namespace zipfvec::classify {
namespace {

Plan plan_of(const Settings& settings, const TrainingTexts& texts, const Features& features,
             std::span<const float> shares, const Design& design) {
  const std::size_t labels = design.offsets.size(), size = design.vector_size;
  if (features.meanings.columns + shares.size() != features.rows)
    throw Error("the shares do not match the features");
  std::vector<TableShape> shapes{{"feature_rows", features.rows, size > 0 ? size : labels},
                                 {"vectors", size > 0 ? labels : 0, size > 0 ? size : labels}};
  require_model_memory(shapes);
  const std::vector<std::uint64_t> counts(texts.vocabulary.size() + 1, 1);
  Settings without_noise = settings;
  without_noise.negative = 0;
  Plan plan(without_noise, std::move(shapes), counts, {});

  const float texts_in_id =
      static_cast<float>(texts.count + 1) / static_cast<float>(texts.corpus.size() + 1);
  TableUse &rows = plan.uses[kFeatureRows], &vectors = plan.uses[kLabelVectors];
  rows.role = Role::kInput;
  rows.activity.assign(features.meanings.columns, texts_in_id * damping::kMeaningShare);
  for (const float share : shares) rows.activity.push_back(share * texts_in_id);
  const bool has_hot_rows = settings.thread_count() > damping::kThreadsWithoutHotFeatures;
  const std::size_t hot = has_hot_rows ? features.meanings.columns + damping::kHotFeatures : 0;
  rows.hot.resize(std::min<std::size_t>(hot, features.rows / 8));
  std::iota(rows.hot.begin(), rows.hot.end(), 0);
  rows.known_curvature = damping::kTextCurvature;
  vectors.role = Role::kOutput;
  vectors.activity.assign(plan.shapes[kLabelVectors].rows, texts_in_id);
  vectors.known_curvature = damping::kTextCurvature * kVectorsRate;
  return plan;
}

}  // namespace

Classifier::Classifier(const Settings& settings, const TrainingTexts& given_texts,
                       const Features& given_features, std::span<const float> shares,
                       Answers given_answers, Design given_design)
    : Method(plan_of(settings, given_texts, given_features, shares, given_design)),
      texts(given_texts),
      features(given_features),
      answers(given_answers),
      design(std::move(given_design)),
      common(common_words(texts, features)) {
  const auto is_label = [&](WordId label) { return label < design.offsets.size(); };
  const bool fits = answers.ends.size() == texts.count && answers.weights.size() == texts.count &&
                    std::ranges::all_of(answers.labels, is_label) &&
                    (answers.ends.empty() || answers.ends.back() == std::ssize(answers.labels));
  if (!fits) throw Error("the labels do not match the texts");
}

Cut Classifier::cut(const Corpus& /*corpus*/, std::size_t workers) const {
  return texts.cut(workers);
}

// Slopes and steps are bounded, so no loss shows that the weights have run away.
LossBounds Classifier::loss_bounds() const {
  constexpr double kNever = std::numeric_limits<float>::max();
  return {.untrained = kNever, .runaway = kNever};
}

std::unique_ptr<Learner> Classifier::learner(const Model& model) const {
  return hinge_learner(*this, model);
}

void Classifier::score(const Model& model, std::span<const std::int64_t> numbers, MatrixView scores,
                       const ThreadPool& pool) const {
  const OutputLayer layer(design.offsets, model[kFeatureRows].columns, model[kLabelVectors]);
  TextWeigher weigher(texts, features, common);
  Scorer scorer(layer);
  BagAdder adder(model[kFeatureRows]);
  std::vector<std::size_t> places;
  const auto flush = [&] {
    const MatrixView found = scorer.scores();
    for (std::size_t at = 0; at < places.size(); ++at)
      std::copy_n(found.row(at), found.columns, scores.row(places[at]));
    places.clear();
  };
  const auto add = [&](std::uint64_t text, std::span<const WordId> words) {
    const auto found = std::ranges::lower_bound(numbers, static_cast<std::int64_t>(text));
    if (found == numbers.end() || *found != static_cast<std::int64_t>(text)) return;
    places.push_back(static_cast<std::size_t>(found - numbers.begin()));
    adder.add_up(weigher.weigh(words), scorer.next_sum());
    if (places.size() == Scorer::kMostTexts) flush();
  };
  texts.for_each(add, pool);
  flush();
}

}  // namespace zipfvec::classify
