#pragma once

#include <vector>

#include "base/rows.h"
#include "sharing/combiner.h"

namespace zipfvec {

/// The input rows of a model with sub-words, for a short stretch of text. Each distinct word is
/// composed once, trained as if it were one row, and then hands its change to its parts.
///
/// Words that share an n-gram do not see each other's changes meanwhile, so their sum could
/// overshoot. The n-gram takes the share 1 / (1 + x), x being how far those words can move in all,
/// along Combiner's axis and across it.
class ComposedRows final : public Rows {
 public:
  ComposedRows(const Plan& plan, const Model& model);

  /// Starts a piece. `others` train stretches of `length` ids meanwhile, on the same rows.
  void begin(Rows& own, Rows& ngrams, double rate, std::size_t length, std::size_t others);
  /// Composes a stretch's words. The addresses stay good until `write_back`.
  void resolve(std::span<const WordId> ids, float** rows) override;
  void write_back(Random random);

 private:
  static constexpr int kCounterBits = 13;

  void list_words(std::span<const WordId> ids);
  void list_parts();
  void find_shares();
  [[nodiscard]] Blend job() const;

  const Plan& plan_;
  Table table_;
  Combiner combiner_;
  Rows* own_ = nullptr;
  Rows* ngrams_ = nullptr;
  float others_ids_ = 0;
  Curvature least_pull_{};

  std::vector<std::uint32_t> slots_;  // For each word: one more than its place in `words_`, or 0.
  std::vector<WordId> words_;
  std::vector<float> repeats_;
  std::vector<float*> own_rows_;
  Matrix blends_, starts_;

  // For each part: a word's own row, and then its n-grams' rows.
  std::vector<WordId> ids_;
  std::vector<float*> parts_;
  std::vector<float> weights_;
  std::vector<Share> shares_;
  std::vector<std::ptrdiff_t> ends_;
  std::vector<float> meetings_;  // About how many of the stretch's words have each n-gram.
};

}  // namespace zipfvec
