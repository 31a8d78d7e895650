#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "corpus/word_index.h"

namespace zipfvec {

struct Noise {
  /// One for each word, on any scale.
  std::vector<double> weights;
  /// The sub-sampling rate, if the policy has one.
  std::optional<double> rate = std::nullopt;
};

using NoisePolicy = std::function<Noise(const WordCounts&)>;

/// The policy for a spec such as `sub-l2` or `power:0.75`.
NoisePolicy parse_noise(std::string_view spec);

/// Makes a policy known. Each file in noise/policies defines one of these for each of its specs.
struct NoiseSpec {
  using Factory = NoisePolicy (*)(std::string_view argument);
  /// `usage` is the name, then `:ARGUMENT` if it takes one.
  NoiseSpec(const char* usage, Factory factory);
};

/// A spec's argument as a finite number.
double noise_argument(std::string_view argument);

/// Weights from the `word weight` lines of a file. A word that is not listed is never drawn.
NoisePolicy listed_noise(std::string_view text, const std::string& path);

}  // namespace zipfvec
