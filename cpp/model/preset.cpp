#include "model/preset.h"

#include "base/error.h"

namespace zipfvec {

// docs/performance.md tells how these were chosen.
Settings with_preset(Settings settings, std::string_view preset, const Given& given) {
  if (preset != "best") throw Error("unknown preset '", preset, "': the only one is best");
  const auto choose = [&]<class Value>(const char* name, Value& field, double value) {
    if (!given.contains(name)) field = static_cast<Value>(value);
  };
  choose("cbow", settings.cbow, 1);
  choose("epochs", settings.epochs, 6);
  choose("negative", settings.negative, 10);
  choose("sample", settings.sample, 3e-5);
  choose("init_range", settings.init_range, 8);
  choose("add_context", settings.add_context, 1);
  return settings;
}

}  // namespace zipfvec
