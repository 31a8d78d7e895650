#include "objectives/noise_source.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"

namespace zipfvec {
namespace {

// NCE's logit is score + b - log(k Pn). Fixing b at the word's log probability after sub-sampling
// starts the model normalised, and leaves the vectors to learn pointwise mutual information.
std::vector<float> find_nce_offsets(std::span<const double> kept, std::span<const double> noise,
                                    int draws) {
  constexpr double kFarthest = 30;
  const std::vector<double> data = noise_probabilities(kept);
  std::vector<float> offsets;
  for (std::size_t id = 0; id < data.size(); ++id) {
    const double offset = noise[id] > 0 ? std::log(data[id] / (draws * noise[id])) : kFarthest;
    offsets.push_back(static_cast<float>(std::clamp(offset, -kFarthest, kFarthest)));
  }
  return offsets;
}

}  // namespace

NoiseSource::NoiseSource(std::span<const double> kept, std::span<const double> weights,
                         int draw_count, bool is_nce)
    : draws(draw_count) {
  if (weights.size() != kept.size())
    throw Error("the noise has ", weights.size(), " weights for ", kept.size(), " words");
  const std::vector<double> probabilities = noise_probabilities(weights);
  table = UnigramTable(probabilities);
  if (is_nce) nce_offsets = find_nce_offsets(kept, probabilities, draws);
  busiest = draws * *std::ranges::max_element(probabilities);
}

}  // namespace zipfvec
