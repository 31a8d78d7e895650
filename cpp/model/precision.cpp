#include "model/precision.h"

#include <algorithm>

namespace zipfvec {
namespace {

constexpr float kHeadroom = 1.5F;
/// The widest ranges whose units cost no quality.
constexpr float kWidestForWords = 32, kWidestForParts = 16;

}  // namespace

bool holds_parts(const Plan& plan, std::size_t table) {
  return plan.settings.has_subwords() && (table == kInputs || table == kNgrams);
}

float room_for(const Plan& plan, std::size_t table, float largest) {
  const float wanted = kHeadroom * largest;
  return holds_parts(plan, table) ? std::max(largest, std::min(wanted, kWidestForParts)) : wanted;
}

float choose_unit(const Plan& plan, double rate, float room, float finest) {
  constexpr float kFewestUnits = 6, kUnits = kMostUnits + 1;
  constexpr double kLowestRate = 0.005, kHighestRate = 0.1;
  const Settings& settings = plan.settings;
  const bool is_possible = plan.kernels.int16.step != nullptr && rate < kSlopeShare &&
                           (settings.cbow == 0 || settings.cbow_mean != 0) &&
                           settings.weight_decay == 0 && room < kUnits;
  if (!is_possible || settings.precision == "float32") return 0;
  float unit = finest;
  while (unit * kUnits < room) unit *= 2;
  const float widest = settings.has_subwords() ? kWidestForParts : kWidestForWords;
  const bool is_harmless = rate >= kLowestRate && rate <= kHighestRate && unit * kUnits <= widest &&
                           room >= kFewestUnits * unit;
  return is_harmless || settings.precision == "int16" ? unit : 0;
}

}  // namespace zipfvec
