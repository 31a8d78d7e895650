#pragma once

#include <optional>
#include <span>
#include <vector>

#include "examples/subwords.h"
#include "kernels/kernels.h"
#include "model/damping.h"
#include "model/tables.h"
#include "objectives/huffman.h"
#include "objectives/noise_source.h"

namespace zipfvec {

/// Of the loss in one row: along the mean of the rows that it is multiplied by, and across that.
struct Curvature {
  float along;
  float across;
};

/// What a table's rows do in a score.
enum class Role : std::uint8_t {
  kOther,
  kInput,   ///< One for each word. Their mean is the hidden row.
  kPart,    ///< Composed with the inputs, as Plan::subwords says.
  kScale,   ///< They multiply the inputs, number by number.
  kOutput,  ///< They meet the hidden row. They may stand for anything, such as labels.
};

/// How training uses a table. Threads and machines share its rows by this alone.
struct TableUse {
  Role role = Role::kOther;
  /// The examples that each row takes part in, for each word of the corpus.
  std::vector<float> activity;
  /// The rows that would bounce between the cores' caches.
  std::vector<WordId> hot;
  /// A few rows, spread evenly through the examples.
  std::vector<WordId> typical;
  /// The table whose rows this one's are multiplied by.
  std::size_t partner = 0;
  /// One example's curvature, if the partner's rows have a mean square of 1.
  Curvature gain{1, 1};
  /// One example's curvature in every direction, where that follows from no partner.
  std::optional<float> known_curvature = std::nullopt;
};

/// What the learners read and never change: all that follows from the settings and counts.
struct Plan {
  /// Leaves every table without hot rows or activity, for the model to fill in.
  Plan(Settings given, std::vector<TableShape> table_shapes, std::span<const std::uint64_t> counts,
       std::span<const double> noise_weights, std::span<const WordId> merges = {});

  /// The first table with this role, unless it has no rows.
  [[nodiscard]] std::optional<std::size_t> table_with(Role role) const;

  Settings settings;
  const Kernels& kernels;
  std::vector<TableShape> shapes;
  std::vector<TableUse> uses;
  /// A word survives sub-sampling if 32 random bits are at most its threshold.
  std::vector<std::uint32_t> keep_thresholds;
  NoiseSource noise;
  HuffmanTree tree;
  Subwords subwords;
  /// Of the corpus's words, those that survive sub-sampling.
  double kept_share = 1;
};

/// Without `merges`, the tree follows from the counts.
Plan word2vec_plan(const Settings& settings, std::span<const std::uint64_t> counts,
                   std::span<const double> noise_weights, std::span<const WordId> merges = {},
                   Subwords subwords = {});

}  // namespace zipfvec
