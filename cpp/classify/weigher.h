#pragma once

#include "classify/features.h"
#include "kernels/kernels.h"

namespace zipfvec::classify {

/// A text, as rows and their weights.
struct Bag {
  std::span<const WordId> rows;
  std::span<const float> weights;
};

/// One thread's way from a text's words to its bag.
///
/// A feature weighs (1 + log count) times its rarity. The words with their phrases, the runs, and
/// the sum of the words' vectors are then each scaled to a length of their own.
class Weigher {
 public:
  explicit Weigher(const Features& features);

  /// Good until the next call. The rows of the word vectors' columns come first, or not at all.
  Bag weigh(const Words& words, std::span<const WordId> text);
  /// What the last text's sum of word vectors was multiplied by.
  [[nodiscard]] float meaning_scale() const { return meaning_scale_; }

 private:
  struct Repeated {
    const Word* word;
    std::uint32_t times;
  };

  void make_room(std::size_t features);
  /// Moves the features that were counted, up to `end`, into the bag.
  void add_group(const Feature* end, float length);
  void add_meaning();

  const Features& features_;
  const Kernels& kernels_;
  Pages counts_;  // For each row. All are zero between groups.
  std::vector<Feature> distinct_, phrases_;
  std::vector<Word> words_;
  std::vector<Repeated> firsts_;
  std::vector<FeatureKey> keys_;
  std::vector<float*> meanings_;
  std::vector<WordId> rows_;
  std::vector<float> weights_, ones_;
  float meaning_scale_ = 0;
};

}  // namespace zipfvec::classify
