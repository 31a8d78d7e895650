#pragma once

#include "classify/predictor.h"
#include "fasttext/model.h"

namespace zipfvec::fasttext {

/// fastText adds this to each probability that it reports, and in a tree at each level.
inline constexpr float kFloor = 1e-5F;

struct Choice {
  float probability;
  WordId label;
};

/// At most `most` labels, of at least this probability.
struct Wanted {
  std::size_t most;
  float threshold;
};

/// From a text's scores to its labels' probabilities. There is one for each kind of loss.
class Link {
 public:
  Link() = default;
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  virtual ~Link() = default;

  virtual void probabilities(Text text, const classify::Scored& scored, float* found) const = 0;
  /// The likeliest first. Of equal ones the later label is first, as in fastText for one.
  [[nodiscard]] virtual std::vector<Choice> best(Text text, const classify::Scored& scored,
                                                 Wanted wanted) const = 0;
  /// What fastText adds to these probabilities.
  [[nodiscard]] virtual float floor() const { return kFloor; }
  /// How much each output row's score speaks for a label.
  [[nodiscard]] virtual std::vector<float> voices(WordId label) const = 0;
};

/// `model` must outlive it. Only a tree takes `nodes`: unless they have no rows, the scores are
/// then the text's mean, and only the nodes on its way are scored.
std::unique_ptr<Link> link_of(const Model& model, MatrixView nodes);

}  // namespace zipfvec::fasttext
