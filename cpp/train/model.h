#pragma once

#include <cstdint>
#include <span>

#include "base/matrix.h"
#include "base/parallel.h"
#include "train/options.h"

namespace zipfvec {

enum Layer : std::uint8_t { kInput, kOutput, kNodes };

/// The weights that training changes, each in Matrix's layout with one row a word. The caller
/// owns them. A matrix that the objectives do not use is empty.
struct Model {
  MatrixView input;
  MatrixView output;  ///< For negative sampling or NCE.
  MatrixView nodes;   ///< For hierarchical softmax.
  /// Empty, or non-zero for each word whose input row must not change.
  std::span<const std::uint8_t> frozen;
};

/// The bytes that a model's matrices take.
double model_bytes(const Options& options, std::size_t words);
void require_model_memory(const Options& options, std::size_t words);

/// Fills the rows from `first` on uniformly within `range`. A row depends only on its number and
/// the seed.
void randomize(MatrixView matrix, std::size_t first, double range, std::uint64_t seed,
               const Crew& crew);

bool all_finite(MatrixView matrix, const Crew& crew);

}  // namespace zipfvec
