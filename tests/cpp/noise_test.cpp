#include <doctest.h>

#include <cmath>

#include "base/error.h"
#include "noise/unigram_table.h"
#include "noise/zipf.h"

namespace zipfvec {
namespace {

TEST_CASE("drawn noise follows the intended distribution") {
  std::vector<double> weights;
  for (int rank = 1; rank <= 200; ++rank) weights.push_back(rank % 10 == 0 ? 0 : 1.0 / rank);
  const auto probabilities = noise_probabilities(weights);
  const UnigramTable table(probabilities);
  constexpr int kDraws = 1'000'000;
  std::vector<double> drawn(weights.size());
  Random random(1);
  std::vector<WordId> words(kDraws);
  table.draw(random, words);
  for (const WordId word : words) ++drawn[word];
  double chi_squared = 0;
  for (std::size_t id = 0; id < drawn.size(); ++id) {
    const double expected = kDraws * probabilities[id];
    if (expected == 0) CHECK(drawn[id] == 0);
    if (expected > 0) chi_squared += std::pow(drawn[id] - expected, 2) / expected;
  }
  CHECK(chi_squared < 250);  // 179 degrees of freedom: mean 179, deviation 19.
}

TEST_CASE("both fits recover an exact power law, whose critical word is just kept") {
  std::vector<std::uint64_t> counts;
  for (int rank = 1; rank <= 1000; ++rank)
    counts.push_back(static_cast<std::uint64_t>(1e12 / std::pow(rank, 1.2)));
  for (const auto method : {ZipfMethod::wlse1, ZipfMethod::wlse2}) {
    const ZipfFit fit = fit_zipf({counts.begin(), counts.end()}, method);
    CHECK(fit.beta == doctest::Approx(1.2));
    CHECK(fit.gamma == doctest::Approx(1e12));
    const double frequency = fit.critical_count / total_count(counts);
    CHECK(keep_probability(frequency, fit.rate) == doctest::Approx(1));
    CHECK(keep_probability(1.01 * frequency, fit.rate) < 0.995);
  }
}

}  // namespace
}  // namespace zipfvec
