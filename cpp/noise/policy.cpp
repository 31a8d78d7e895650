#include "noise/policy.h"

#include <cmath>
#include <map>

#include "base/error.h"
#include "base/text.h"

namespace zipfvec {
namespace {

std::map<std::string_view, NoiseSpec::Factory>& factories() {
  static std::map<std::string_view, NoiseSpec::Factory> known;
  return known;
}

/// Up to and including the colon, if there is one.
std::string_view name_of(std::string_view spec) {
  const std::size_t colon = spec.find(':');
  return colon == std::string_view::npos ? spec : spec.substr(0, colon + 1);
}

}  // namespace

NoiseSpec::NoiseSpec(const char* usage, Factory factory) { factories()[usage] = factory; }

NoisePolicy parse_noise(std::string_view spec) {
  std::string choices;
  for (const auto& [usage, factory] : factories()) {
    if (name_of(usage) == name_of(spec)) return factory(spec.substr(name_of(spec).size()));
    choices.append(choices.empty() ? "" : ", ").append(usage);
  }
  throw Error("unknown noise ", quote(spec), ": choose from ", choices);
}

double noise_argument(std::string_view argument) {
  const auto value = parse_number<double>(argument);
  if (!value || !std::isfinite(*value)) {
    throw Error("the noise needs a finite number after its colon, not ", quote(argument));
  }
  return *value;
}

}  // namespace zipfvec
