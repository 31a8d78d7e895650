#include <algorithm>
#include <cmath>

#include "noise/policy.h"

namespace zipfvec {
namespace {

// Eq. 4, relative to the heaviest word so that no exponent overflows. An unseen word gets nothing.
NoisePolicy power(double exponent) {
  return [exponent](const WordCounts& words) {
    std::uint64_t heaviest = 0;
    for (const std::uint64_t count : words.counts) {
      if (count > 0 && (heaviest == 0 || (count > heaviest) == (exponent > 0))) heaviest = count;
    }
    Noise noise;
    for (const std::uint64_t count : words.counts) {
      const double share = static_cast<double>(count) / static_cast<double>(heaviest);
      noise.weights.push_back(count > 0 ? std::pow(share, exponent) : 0);
    }
    return noise;
  };
}

const NoiseSpec kPower("power:EXPONENT",
                       [](std::string_view text) { return power(noise_argument(text)); });
const NoiseSpec kUnigram("unigram", [](std::string_view) { return power(1); });
const NoiseSpec kUniform("uniform", [](std::string_view) { return power(0); });

}  // namespace
}  // namespace zipfvec
