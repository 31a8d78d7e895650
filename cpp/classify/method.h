#pragma once

#include "classify/output_layer.h"
#include "classify/texts.h"
#include "train/method.h"

namespace zipfvec::classify {

enum ClassifierTable : std::uint8_t { kFeatureRows, kLabelVectors };

/// What each training text should get. The arrays must outlive the training.
struct Answers {
  [[nodiscard]] std::span<const WordId> of(std::uint64_t text) const {
    const auto first = static_cast<std::size_t>(text > 0 ? ends[text - 1] : 0);
    return labels.subspan(first, static_cast<std::size_t>(ends[text]) - first);
  }

  std::span<const WordId> labels;
  std::span<const std::int64_t> ends;  ///< Of each text's labels.
  std::span<const float> weights;      ///< A text of weight 0 is passed over.
};

struct Design {
  std::vector<float> offsets;  ///< One for each label.
  /// Of the labels' vectors. With 0, each label has a column of the features' rows.
  std::size_t vector_size;
  /// The share of the rate at which each row learns: of all, or of those of the word vectors.
  std::vector<float> paces;
};

/// Descent on a squared hinge for each label: a text's own labels should score 1 or more, and all
/// others -1 or less. `texts` and `features` must outlive it.
class Classifier final : public Method {
 public:
  /// `shares` are those of the texts that have each key of the features.
  Classifier(const Settings& settings, const TrainingTexts& given_texts,
             const Features& given_features, std::span<const float> shares, Answers given_answers,
             Design given_design);

  [[nodiscard]] Cut cut(const Corpus& corpus, std::size_t workers) const override;
  [[nodiscard]] LossBounds loss_bounds() const override;
  [[nodiscard]] std::unique_ptr<Learner> learner(const Model& model) const override;

  /// Fills a row of `scores` for each of the texts, whose numbers must rise.
  void score(const Model& model, std::span<const std::int64_t> numbers, MatrixView scores,
             const ThreadPool& pool) const;

  const TrainingTexts& texts;
  const Features& features;
  const Answers answers;
  const Design design;
  const Words common;
};

}  // namespace zipfvec::classify
