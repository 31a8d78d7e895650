#include "model/precision.h"

namespace zipfvec {

float choose_unit(const Plan& plan, double rate, float largest, float finest) {
  constexpr float kHeadroom = 1.5F, kCoarsestUnit = 0x1p-10F, kFewestUnits = 4;
  constexpr double kLowestRate = 0.005, kHighestRate = 0.1;
  const Settings& settings = plan.settings;
  const bool is_possible = plan.kernels.int16.step != nullptr && rate < kSlopeShare &&
                           (settings.cbow == 0 || settings.cbow_mean != 0) &&
                           settings.position_weights == 0 && settings.weight_decay == 0 &&
                           largest < kMostUnits;
  if (!is_possible || settings.precision == "float32") return 0;
  float unit = finest;
  while (unit * kMostUnits < kHeadroom * largest) unit *= 2;
  // A word's row is the mean of many n-grams' rows, and rounding those costs analogies.
  const bool is_harmless = !settings.has_subwords() && rate >= kLowestRate &&
                           rate <= kHighestRate && unit <= kCoarsestUnit &&
                           largest >= kFewestUnits * unit;
  return is_harmless || settings.precision == "int16" ? unit : 0;
}

}  // namespace zipfvec
