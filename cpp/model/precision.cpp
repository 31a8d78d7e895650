#include "model/precision.h"

namespace zipfvec {

float choose_unit(const Plan& plan, double rate, float largest, float finest) {
  constexpr float kFewestUnits = 4;
  constexpr double kLowestRate = 0.005, kHighestRate = 0.1;
  const Settings& settings = plan.settings;
  const bool is_possible = plan.kernels.int16.step != nullptr && rate < kSlopeShare &&
                           (settings.cbow == 0 || settings.cbow_mean != 0) &&
                           settings.weight_decay == 0 && largest < kMostUnits;
  if (!is_possible || settings.precision == "float32") return 0;
  // A few n-grams' numbers grow in leaps, to several times those of any word.
  const float headroom = settings.has_subwords() ? 2 : 1.5F;
  const float coarsest = settings.has_subwords() ? 0x1p-8F : 0x1p-10F;
  float unit = finest;
  while (unit * kMostUnits < headroom * largest) unit *= 2;
  const bool is_harmless = rate >= kLowestRate && rate <= kHighestRate && unit <= coarsest &&
                           largest >= kFewestUnits * unit;
  return is_harmless || settings.precision == "int16" ? unit : 0;
}

}  // namespace zipfvec
