#include <doctest.h>

#include <cmath>

#include "corpus/corpus.h"
#include "nnlm/learner.h"

namespace zipfvec::nnlm {
namespace {

constexpr std::size_t kWords = 7, kSize = 3, kWindow = 2, kHidden = 5;

struct Fixture {
  Fixture(const Options& options, bool direct)
      : outputs(kWords, kHidden + (direct ? hidden.rows : 1)),
        network(options, std::vector<std::uint64_t>{9, 7, 5, 3, 2, 4, 6},
                std::vector<double>{3, 3, 2, 2, 1, 1, 1}, embeddings, hidden, outputs) {
    for (std::uint64_t seed = 0; const MatrixView matrix : matrices())
      randomize(matrix, 0, 0.6, ++seed, {});
  }

  [[nodiscard]] std::array<MatrixView, 3> matrices() const { return {embeddings, hidden, outputs}; }

  /// The batch's loss. The noise words are the same in every call.
  double learn(float rate) const {
    Examples examples(network);
    examples.add(std::vector<WordId>{0, 3, 0, 5, kSentenceEnd, 4, 1}, 0);
    const std::atomic<bool> stop{false};
    const Seat seat{0, stop};
    return Learner(network, 8, seat).learn({examples, 0, examples.size()}, rate, Random(5));
  }

  Matrix embeddings{kWords, kSize};
  Matrix hidden{1 + kWindow * kSize, kHidden};
  Matrix outputs;
  Network network;
};

void check_gradients(const Options& options, bool direct) {
  constexpr float kRate = 3e-4F, kNudge = 0.02F;
  const Fixture before(options, direct), after(options, direct);
  after.learn(kRate);
  for (std::size_t layer = 0; layer < 3; ++layer) {
    const MatrixView start = before.matrices()[layer], end = after.matrices()[layer];
    double largest = 0;
    for (std::size_t row = 0; row < start.rows; ++row) {
      for (std::size_t column = 0; column < start.columns; ++column) {
        float& weight = start.row(row)[column];
        const float original = weight;
        weight = original + kNudge;
        const double above = before.learn(0);
        weight = original - kNudge;
        const double slope = (above - before.learn(0)) / (2 * kNudge);
        weight = original;
        const double taken =
            (original - end.row(row)[column]) / (kRate * (layer == 0 ? kEmbeddingBoost : 1));
        CHECK(taken == doctest::Approx(slope).epsilon(0.02));
        largest = std::max(largest, std::abs(slope));
      }
    }
    CHECK(largest > 0.2);
  }
}

TEST_CASE("an NNLM's step follows the finite-difference gradient of each output's loss") {
  for (const bool direct : {false, true}) {
    check_gradients({.sample = 0, .negative = 0}, direct);
    check_gradients({.sample = 0, .hs = 1, .negative = 0}, direct);
    check_gradients({.sample = 0, .nce = 4}, direct);
    check_gradients({.sample = 0, .nce = 40}, direct);
  }
}

}  // namespace
}  // namespace zipfvec::nnlm
