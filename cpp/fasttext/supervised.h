#pragma once

#include "fasttext/lesson.h"
#include "train/method.h"

namespace zipfvec::fasttext {

enum SupervisedTable : std::uint8_t { kTextRows, kLabelRows };

/// fastText's own training of a classifier: the mean of a text's rows predicts one of its labels,
/// or with one-vs-all each of them. `lesson` must outlive it.
class Supervised final : public Method {
 public:
  Supervised(const Settings& settings, const Lesson& given_lesson);

  [[nodiscard]] Cut cut(const Corpus& corpus, std::size_t workers) const override;
  [[nodiscard]] LossBounds loss_bounds() const override;
  [[nodiscard]] std::unique_ptr<Learner> learner(const zipfvec::Model& model) const override;

  const Lesson& lesson;
  HuffmanTree tree;
  UnigramTable noise;
};

}  // namespace zipfvec::fasttext
