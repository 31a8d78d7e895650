#include "model/plan.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "kernels/dispatch.h"
#include "noise/zipf.h"
#include "objectives/position_weights.h"

namespace zipfvec {
namespace {

/// Each word's count after sub-sampling.
std::vector<double> kept_counts(std::span<const std::uint64_t> counts, double sample) {
  const double total = total_count(counts);
  std::vector<double> kept(counts.begin(), counts.end());
  for (double& count : kept) count *= keep_probability(count / total, sample);
  return kept;
}

std::vector<WordId> typical_rows(std::span<const double> weights) {
  constexpr double kRows = 64;
  std::vector<WordId> rows;
  double covered = 0.5;
  for (WordId row = 0; const double share : noise_probabilities(weights)) {
    covered += kRows * share;
    rows.resize(static_cast<std::size_t>(covered), row++);
  }
  return rows;
}

std::vector<WordId> first_rows(std::size_t count) {
  std::vector<WordId> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

/// An n-gram takes part in the examples of all its words. Its copies stay apart for a whole piece,
/// so they are given a margin.
void plan_ngrams(Plan& plan) {
  const TableUse& inputs = plan.uses[kInputs];
  TableUse& ngrams = plan.uses[kNgrams];
  ngrams = {.role = Role::kPart,
            .activity = std::vector<float>(plan.subwords.row_count()),
            .hot = first_rows(std::min(damping::kHotNgrams, plan.subwords.row_count() / 8)),
            .typical = {},
            .partner = inputs.partner,
            .gain = {inputs.gain.along, 3 * damping::kAlikeInText * inputs.gain.across}};
  for (WordId word = 0; word < plan.subwords.word_count(); ++word) {
    for (const WordId row : plan.subwords.ngram_rows(word))
      ngrams.activity[row] += inputs.activity[word];
  }
  for (const WordId word : inputs.typical) {
    if (word < plan.subwords.word_count())
      std::ranges::copy(plan.subwords.ngram_rows(word), std::back_inserter(ngrams.typical));
  }
}

/// Position weights take part in nearly every example, at a far lower rate. The partners' mean
/// is no axis to them, since they act element by element.
void plan_positions(Plan& plan) {
  const TableUse& inputs = plan.uses[kInputs];
  const std::size_t rows = plan.shapes[kPositions].rows;
  const auto activity =
      static_cast<float>(plan.kept_share) * PositionWeights::kRate / PositionWeights::kPeriod;
  plan.uses[kPositions] = {.role = Role::kScale,
                           .activity = std::vector(rows, activity),
                           .hot = first_rows(std::min<std::size_t>(rows, 1024)),
                           .typical = {},
                           .partner = inputs.partner,
                           .gain = {inputs.gain.along / 50, inputs.gain.across}};
}

}  // namespace

Plan::Plan(Settings given, std::vector<TableShape> table_shapes,
           std::span<const std::uint64_t> counts, std::span<const double> noise_weights,
           std::span<const WordId> merges)
    : settings(std::move(given)),
      kernels(chosen_kernels()),
      shapes(std::move(table_shapes)),
      uses(shapes.size()) {
  const double total = total_count(counts);
  for (const std::uint64_t count : counts) {
    const double keep = keep_probability(static_cast<double>(count) / total, settings.sample);
    keep_thresholds.push_back(static_cast<std::uint32_t>(keep * (0x1p32 - 1)));
  }
  if (settings.hs != 0) {
    if (!merges.empty() && merges.size() + 2 != 2 * counts.size())
      throw Error("the tree does not match the vocabulary");
    tree = merges.empty() ? HuffmanTree(huffman_merges(counts)) : HuffmanTree(merges);
  }
  if (settings.noise_count() > 0) {
    noise = NoiseSource(kept_counts(counts, settings.sample), noise_weights, settings.noise_count(),
                        settings.nce > 0);
  }
}

std::optional<std::size_t> Plan::table_with(Role role) const {
  for (std::size_t table = 0; table < uses.size(); ++table) {
    if (uses[table].role == role && shapes[table].rows > 0) return table;
  }
  return std::nullopt;
}

Plan word2vec_plan(const Settings& settings, std::span<const std::uint64_t> counts,
                   std::span<const double> noise_weights, std::span<const WordId> merges,
                   Subwords subwords) {
  if (subwords.row_count() > 0 && subwords.word_count() != counts.size())
    throw Error("the n-grams do not match the vocabulary");
  Plan plan(settings, word2vec_shapes(settings, counts.size(), subwords.row_count()), counts,
            noise_weights, merges);
  plan.subwords = std::move(subwords);
  const std::vector<double> kept = kept_counts(counts, settings.sample);
  const double total = total_count(counts);
  const double contexts = settings.mean_context();
  const double examples = settings.cbow != 0 ? 1 : contexts;
  TableUse &inputs = plan.uses[kInputs], &outputs = plan.uses[kOutputs], &nodes = plan.uses[kNodes];
  inputs.role = Role::kInput;
  outputs.role = nodes.role = Role::kOutput;
  outputs.partner = nodes.partner = kInputs;
  nodes.activity.resize(plan.shapes[kNodes].rows);
  for (WordId word = 0; word < kept.size(); ++word) {
    const double share = kept[word] / total;
    inputs.activity.push_back(static_cast<float>(share * contexts));
    outputs.activity.push_back(static_cast<float>(share * examples));
    if (settings.hs == 0) continue;
    for (const WordId node : plan.tree.nodes(word))
      nodes.activity[node] += static_cast<float>(share * examples);
  }
  inputs.typical = outputs.typical = typical_rows(kept);
  if (settings.hs != 0)
    nodes.typical = typical_rows(std::vector<double>(nodes.activity.begin(), nodes.activity.end()));
  inputs.partner = settings.noise_count() > 0 ? kOutputs : kNodes;
  // The sigmoid's slopes add up to about 1 over a target and its noise, and to a quarter a node.
  const double depth = std::reduce(nodes.activity.begin(), nodes.activity.end(), 0.0) /
                       (examples * std::reduce(kept.begin(), kept.end()) / total);
  const auto slope = static_cast<float>(depth / 4 + (settings.noise_count() > 0 ? 1 : 0));
  const auto summed =
      static_cast<float>(settings.cbow != 0 && settings.cbow_mean == 0 ? contexts : 1);
  inputs.gain = {slope, slope};
  outputs.gain = {summed * summed, summed};
  nodes.gain = {summed * summed / 4, summed / 4};
  // Every example passes through the top of the tree, so more of its rows are hot.
  const std::size_t hot = std::min(damping::kHotWords, counts.size() / 8);
  inputs.hot = first_rows(hot);
  outputs.hot = first_rows(std::min(hot, plan.shapes[kOutputs].rows));
  nodes.hot =
      first_rows(std::min(hot * damping::kHotNodes / damping::kHotWords, plan.shapes[kNodes].rows));
  plan.kept_share = std::reduce(kept.begin(), kept.end()) / total;
  plan_positions(plan);
  plan_ngrams(plan);
  return plan;
}

}  // namespace zipfvec
