#include "base/error.h"
#include "noise/policy.h"
#include "noise/zipf.h"

namespace zipfvec {
namespace {

// Eq. 17.
Noise subsample(const WordCounts& words, double rate) {
  const double total = total_count(words.counts);
  Noise noise{{}, rate};
  for (const std::uint64_t whole : words.counts) {
    const auto count = static_cast<double>(whole);
    noise.weights.push_back(count * keep_probability(count / total, rate));
  }
  return noise;
}

template <ZipfMethod Method>
NoisePolicy fitted(std::string_view /*argument*/) {
  return [](const WordCounts& words) {
    return subsample(words, fit_zipf({words.counts.begin(), words.counts.end()}, Method).rate);
  };
}

NoisePolicy given(std::string_view argument) {
  const double rate = noise_argument(argument);
  if (rate <= 0) throw Error("the rate of the noise sub:RATE must be above 0, not ", argument);
  return [rate](const WordCounts& words) { return subsample(words, rate); };
}

const NoiseSpec kSubL1("sub-l1", fitted<ZipfMethod::wlse1>);
const NoiseSpec kSubL2("sub-l2", fitted<ZipfMethod::wlse2>);
const NoiseSpec kSub("sub:RATE", given);

}  // namespace
}  // namespace zipfvec
