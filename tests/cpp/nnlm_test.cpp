#include <doctest.h>

#include <cmath>

#include "corpus/corpus.h"
#include "nnlm/backward.h"
#include "nnlm/method.h"
#include "sharing/hogwild_rows.h"

namespace zipfvec::nnlm {
namespace {

constexpr std::size_t kSize = 3, kWindow = 2, kHidden = 5;

struct Fixture {
  Fixture(Settings settings, bool direct)
      : method((settings.vector_size = kSize, settings.window = kWindow, settings),
               {kHidden, direct}, {}, std::vector<std::uint64_t>{9, 7, 5, 3, 2, 4, 6},
               std::vector<double>{3, 3, 2, 2, 1, 1, 1}) {
    for (const TableShape& shape : method.plan.shapes) {
      model.push_back({storage.emplace_back(shape.rows, shape.columns)});
      start_rows({"", shape.rows, shape.columns, 0.6, model.size()}, model.back(), 0, {});
    }
  }

  /// The batch's loss. The noise words are the same in every call.
  double learn(float rate) const {
    const Network network = method.network(model);
    Examples examples(network);
    examples.add(std::vector<WordId>{0, 3, 0, 5, kSentenceEnd, 4, 1}, 0);
    const std::atomic<bool> stop{false};
    HotRows none({network.outputs}, {});
    HogwildRows outputs(none);
    return Backward(network, 8)
        .learn({examples, 0, examples.size()}, rate, Random(5), outputs, {0, stop});
  }

  LanguageModel method;
  std::vector<Matrix> storage;
  Model model;
};

void check_gradients(const Settings& settings, bool direct) {
  constexpr float kRate = 3e-4F, kNudge = 0.02F;
  const Fixture before(settings, direct), after(settings, direct);
  after.learn(kRate);
  for (std::size_t layer = 0; layer < 3; ++layer) {
    const MatrixView start = before.model[layer], end = after.model[layer];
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
