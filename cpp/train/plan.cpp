#include "train/plan.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "kernels/dispatch.h"
#include "noise/zipf.h"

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

std::array<std::vector<float>, 3> find_activity(const Options& options,
                                                std::span<const double> kept, double total,
                                                const HuffmanTree& tree) {
  const auto contexts =
      static_cast<double>(options.shrink_windows != 0 ? options.window + 1 : 2 * options.window);
  const double examples = options.cbow != 0 ? 1 : contexts;
  std::vector<float> input, output, nodes(options.hs != 0 ? kept.size() : 0);
  for (WordId word = 0; word < kept.size(); ++word) {
    const double share = kept[word] / total;
    input.push_back(static_cast<float>(share * contexts));
    output.push_back(static_cast<float>(share * examples));
    if (options.hs == 0) continue;
    for (const WordId node : tree.nodes(word)) nodes[node] += static_cast<float>(share * examples);
  }
  return {input, output, nodes};
}

std::vector<WordId> find_typical_words(std::span<const double> kept) {
  constexpr double kWords = 64;
  std::vector<WordId> words;
  double covered = 0.5;
  for (WordId word = 0; const double share : noise_probabilities(kept)) {
    covered += kWords * share;
    words.resize(static_cast<std::size_t>(covered), word++);
  }
  return words;
}

}  // namespace

Plan::Plan(Options settings, std::span<const std::uint64_t> counts,
           std::span<const double> noise_weights)
    : options(std::move(settings)), kernels(chosen_kernels()) {
  const double total = total_count(counts);
  std::vector<double> kept;
  for (const std::uint64_t count : counts) {
    const double keep = keep_probability(static_cast<double>(count) / total, options.sample);
    keep_thresholds.push_back(static_cast<std::uint32_t>(keep * (0x1p32 - 1)));
    kept.push_back(keep * static_cast<double>(count));
  }
  if (options.hs != 0) tree = HuffmanTree(counts);
  const int draws = options.noise_count();
  activity = find_activity(options, kept, total, tree);
  typical_words = find_typical_words(kept);
  if (draws == 0) return;

  if (noise_weights.size() != counts.size()) {
    throw Error("the noise has ", noise_weights.size(), " weights for ", counts.size(), " words");
  }
  const std::vector<double> probabilities = noise_probabilities(noise_weights);
  noise = UnigramTable(probabilities);
  if (options.nce > 0) nce_offsets = find_nce_offsets(kept, probabilities, draws);
  // A step's gradients are all taken at once, so too many on one row would overshoot. That limits
  // sharing only where a few words take most of the noise.
  constexpr double kUpdatesPerRow = 8;
  const double busiest = draws * *std::ranges::max_element(probabilities);
  sharing = static_cast<int>(std::clamp<double>(kUpdatesPerRow / busiest, 1, kMaxExamples));
}

}  // namespace zipfvec
