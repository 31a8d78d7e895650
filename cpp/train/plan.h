#pragma once

#include <array>
#include <span>
#include <vector>

#include "kernels/kernels.h"
#include "noise/unigram_table.h"
#include "train/huffman.h"
#include "train/options.h"

namespace zipfvec {

/// What the workers read and never change: the tables that follow from the options and counts.
struct Plan {
  Plan(Options settings, std::span<const std::uint64_t> counts,
       std::span<const double> noise_weights);

  Options options;
  const Kernels& kernels;
  /// A word survives sub-sampling if 32 random bits are at most its threshold.
  std::vector<std::uint32_t> keep_thresholds;
  UnigramTable noise;
  /// What NCE adds to each word's score. Empty for negative sampling.
  std::vector<float> nce_offsets;
  HuffmanTree tree;
  /// For each Layer, the examples that a row takes part in for each word of the corpus.
  std::array<std::vector<float>, 3> activity;
  /// A few words, spread evenly through the sub-sampled corpus's distribution.
  std::vector<WordId> typical_words;
  /// How many examples share one set of noise words.
  int sharing = 1;
};

}  // namespace zipfvec
