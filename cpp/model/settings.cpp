#include "model/settings.h"

#include <algorithm>
#include <array>
#include <iomanip>

#include "base/error.h"
#include "base/os/machine.h"

namespace zipfvec {
namespace {

#define ZIPFVEC_SPEC(Type, name, value, ...) SettingSpec{{__VA_ARGS__}, #name, &Settings::name},
constexpr std::array kSpecs{ZIPFVEC_SETTINGS(ZIPFVEC_SPEC)};
#undef ZIPFVEC_SPEC

std::string spelt(std::string_view name, Spelling spelling) {
  if (spelling == Spelling::argument) return std::string(name);
  return concat("-", std::ranges::find(kSpecs, name, &SettingSpec::name)->flag_name());
}

void require_range(const SettingSpec& spec, double value, Spelling spelling) {
  if (value >= spec.least && value <= spec.most) return;
  if (spec.automatic != nullptr && value == Settings::kAutomatic) return;
  throw Error(spelt(spec.name, spelling), " must be ", std::setprecision(12),
              spec.most == Rules::kAny
                  ? concat("finite and at least ", spec.least)
                  : concat("from ", spec.least, " to ", static_cast<std::int64_t>(spec.most)),
              ", not ", value);
}

}  // namespace

int Settings::thread_count() const {
  return workers > 0 ? static_cast<int>(workers) : usable_cores();
}

std::string SettingSpec::flag_name() const {
  std::string dashed = flag != nullptr ? flag : name;
  std::ranges::replace(dashed, '_', '-');
  return dashed;
}

std::span<const SettingSpec> setting_specs() { return kSpecs; }

void validate(const Settings& settings, Spelling spelling) {
  for (const SettingSpec& spec : kSpecs) {
    std::visit(
        [&]<class Value>(Value Settings::*field) {
          if constexpr (std::is_arithmetic_v<Value>)
            require_range(spec, static_cast<double>(settings.*field), spelling);
        },
        spec.field);
  }
  const auto named = [&](std::string_view name) { return spelt(name, spelling); };
  if (settings.hs == 0 && settings.noise_count() == 0) {
    throw Error("there is no objective: set ", named("negative"), " or ", named("nce"),
                " above 0, or ", named("hs"), " to 1");
  }
  if (settings.add_context != 0 && settings.noise_count() == 0) {
    throw Error(named("add_context"),
                " needs output vectors, which hierarchical softmax alone does not have");
  }
  if (settings.position_weights != 0 && settings.cbow == 0)
    throw Error(named("position_weights"), " needs CBOW: skip-gram has no context to weigh");
  if (settings.recency != 1 && (settings.cbow == 0 || settings.position_weights != 0))
    throw Error(named("recency"), " needs CBOW, without ", named("position_weights"));
  if (settings.precision != "auto" && settings.precision != "float32" &&
      settings.precision != "int16")
    throw Error(named("precision"), " must be auto, float32 or int16, not '", settings.precision,
                "'");
  if (settings.shards != 0 && settings.deterministic == 0)
    throw Error(named("shards"), " needs ", named("deterministic"));
}

}  // namespace zipfvec
