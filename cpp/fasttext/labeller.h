#pragma once

#include "fasttext/links.h"

namespace zipfvec::fasttext {

/// A classifier's answers. Any number of threads may ask, and none needs the model's file.
class Labeller {
 public:
  Labeller(const Model& given, const ThreadPool& pool);

  /// Its inputs are in memory if the answers need them as they are.
  [[nodiscard]] const Model& model() const { return model_; }
  [[nodiscard]] float floor() const { return link_->floor(); }

  /// A text without rows gets each label's share of the counts.
  void probabilities(std::span<const Text> texts, MatrixView found, const ThreadPool& pool) const;
  /// A text without rows gets none.
  [[nodiscard]] std::vector<std::vector<Choice>> best(std::span<const Text> texts, Wanted wanted,
                                                      const ThreadPool& pool) const;
  /// The text's words, with what each adds to the label's score. Phrases are shared out.
  [[nodiscard]] std::vector<std::pair<std::string, float>> pushes(Text text, WordId label) const;

 private:
  void score(std::span<const Text> texts, const ThreadPool& pool,
             const classify::Predictor::Use& use) const;

  /// With few labels, each input row is multiplied by the outputs once. It is then far shorter.
  bool is_folded_;
  Model model_;
  StoredMatrix outputs_, rows_;
  std::unique_ptr<Link> link_;
  classify::Predictor predictor_;
};

}  // namespace zipfvec::fasttext
