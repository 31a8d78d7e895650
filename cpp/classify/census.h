#pragma once

#include "classify/texts.h"

namespace zipfvec::classify {

/// How many texts have each feature. Of very many texts, an even sample is counted.
struct Census {
  /// The first texts have two flags each. One that is `precious` is always in the sample, if it is
  /// `counted` at all. The list has those texts' features, and any that `fewest` texts have.
  Census(const TrainingTexts& all, std::span<const std::uint8_t> counted,
         std::span<const std::uint8_t> precious, std::uint32_t fewest, const ThreadPool& pool);

  std::uint64_t texts = 0;
  std::vector<FeatureKey> keys;
  std::vector<std::uint32_t> counts;
  std::vector<std::uint8_t> are_precious;
};

}  // namespace zipfvec::classify
