#include "model/precision.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace zipfvec {
namespace {

constexpr float kUnitsInRange = kMostUnits + 1;
/// The range grows no further for the parts of words. Where one stops, the others make up for it.
/// On floats a few n-grams' numbers reach 80, and a range that held them cost 6 points of German
/// analogies.
constexpr float kWidestForParts = 16;

/// Of the typical words.
struct Typical {
  float faintest_column, length;  ///< Root mean squares.
  float longest;
};

Typical typical_words(const Plan& plan, std::span<const TableReader> tables) {
  const std::size_t inputs = plan.table_with(Role::kInput).value_or(0);
  const TableReader& parts = tables[plan.table_with(Role::kPart).value_or(inputs)];
  const std::vector<WordId>& words = plan.uses[inputs].typical;
  const Matrix rows(2, plan.shapes[inputs].columns);
  const std::span vector(rows.data, rows.columns);
  std::vector<float> squares(rows.columns);
  float most = 0;
  for (const WordId word : words) {
    plan.subwords.compose(word, tables[inputs], parts, vector, rows.row(1));
    most = std::max(most, plan.kernels.measure(rows.data, static_cast<int>(rows.columns)).square);
    for (std::size_t at = 0; at < vector.size(); ++at)
      squares[at] += vector[at] * vector[at] / static_cast<float>(words.size());
  }
  return {std::sqrt(std::ranges::min(squares)),
          std::sqrt(std::accumulate(squares.begin(), squares.end(), 0.0F)), std::sqrt(most)};
}

/// The range that holds every number and every score, and lets the numbers grow.
float needed_range(const Plan& plan, std::span<const TableReader> tables, const Typical& typical) {
  constexpr float kHeadroom = 1.5F;
  const Settings& settings = plan.settings;
  std::map<Role, Extent> of;  // The most, over the tables with each role.
  float range = 0;
  for (std::size_t table = 0; table < tables.size(); ++table) {
    const Role role = plan.uses[table].role;
    const bool holds_parts =
        settings.has_subwords() && (role == Role::kInput || role == Role::kPart);
    const Extent own = tables[table].extent(settings.thread_count());
    if (!std::isfinite(own.largest)) return INFINITY;
    const float grown = kHeadroom * own.largest;
    range = std::max({range, own.largest, holds_parts ? std::min(grown, kWidestForParts) : grown});
    Extent& most = of[role];
    most = {std::max(most.largest, own.largest), std::max(most.longest, own.longest),
            std::max(most.usual_length, own.usual_length)};
  }
  const Extent inputs = of[Role::kInput], parts = of[Role::kPart];
  // A word is a mean of many parts, so their longest says little of it.
  float hidden = settings.has_subwords()
                     ? std::max({inputs.usual_length, parts.usual_length, typical.longest})
                     : inputs.longest;
  if (plan.table_with(Role::kScale)) {
    hidden *= of[Role::kScale].longest / std::sqrt(static_cast<float>(settings.vector_size));
    // The sum of a window's weighted numbers reaches the range's square.
    const auto window = static_cast<float>(settings.mean_context());
    range = std::max(range, std::sqrt(window * std::max(inputs.largest, parts.largest)));
  }
  // A score is at most the product of two lengths, and its 32 bits reach twice the range's square.
  // On a path, hidden rows also meet each other, in four or more such sums.
  const float output = std::max(of[Role::kOutput].longest, settings.hs != 0 ? hidden / 4 : 0);
  return std::max(range, std::sqrt(hidden * output / 2));
}

/// Whether a column of this size survives rounding to the unit. One that does not gets no gradient,
/// so it never grows.
bool keeps_column(const Settings& settings, float size, float unit) {
  const double units = size / unit, window = settings.cbow != 0 ? settings.mean_context() : 1;
  // A window's mean rounds each row's share of it. Position weights divide each by the range.
  const double divisor = settings.position_weights != 0 ? unit * kUnitsInRange : window;
  // That mean is multiplied by a slope. Those of the noise words add up to 1 in a young model, and
  // a step shrinks its own to an eighth where they are all large. Half a unit is rounded to 0.
  const double slope = 1.0 / std::max(settings.noise_count(), 8);
  return units >= divisor && units / std::sqrt(window) * slope * kSlopeShare >= 0.5;
}

/// Whether the unit keeps what one pair does to a trained row, whose length is 1 or more.
bool keeps_pulls(const Settings& settings, double rate, float unit) {
  // The noise words' slopes add up to the target's, which is about a half.
  const double of_noise = kSlopeShare / std::max(settings.noise_count(), 1), of_target = rate / 2;
  return std::min(of_noise, of_target) / std::sqrt(settings.vector_size) >= unit;
}

/// Changes are rounded at random, and the errors wander until the gradient pulls them back. Their
/// variance settles at the unit over a number's size, which is `unit * size^1.5 / length^2` of the
/// numbers' own. This is whether that does no harm: see bench/precision.py.
bool outweighs_rounding(const Settings& settings, float length, float unit) {
  constexpr double kShortestTrained = 2.5;
  const double wandering = std::pow(settings.vector_size, 1.5);
  // An n-gram gathers the errors of all its words, however long those are.
  if (settings.has_subwords())
    return wandering * std::max(unit, kWidestForParts / kUnitsInRange) <= 1;
  return wandering * unit <= std::pow(std::max(length / kShortestTrained, 1.0), 2);
}

bool is_harmless(const Settings& settings, double rate, float length, float unit) {
  // At a higher rate, numbers outgrow the range between two looks at them.
  constexpr double kHighestRate = 0.1;
  return settings.precision == "int16" ||
         (rate <= kHighestRate && keeps_pulls(settings, rate, unit) &&
          outweighs_rounding(settings, length, unit));
}

}  // namespace

bool allows_int16(const Plan& plan, double rate) {
  const Settings& settings = plan.settings;
  const bool has_kernels = plan.kernels.int16.step != nullptr && rate < kSlopeShare &&
                           (settings.cbow == 0 || settings.cbow_mean != 0) &&
                           settings.weight_decay == 0;
  return has_kernels && settings.precision != "float32" &&
         is_harmless(settings, rate, INFINITY, kFinestUnit);
}

float choose_unit(const Plan& plan, double rate, std::span<const TableReader> tables,
                  float finest) {
  if (!allows_int16(plan, rate)) return 0;
  const Typical typical = typical_words(plan, tables);
  const auto suits = [&](float unit) {
    return keeps_column(plan.settings, typical.faintest_column, unit) &&
           is_harmless(plan.settings, rate, typical.length, unit);
  };
  if (!suits(finest)) return 0;  // Which spares a look at every row.
  const float range = needed_range(plan, tables, typical);
  if (range >= kUnitsInRange) return 0;
  float unit = finest;
  while (unit * kUnitsInRange < range) unit *= 2;
  return suits(unit) ? unit : 0;
}

}  // namespace zipfvec
