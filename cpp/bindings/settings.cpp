#include "base/error.h"
#include "bindings/convert.h"
#include "model/preset.h"

namespace zipfvec {
namespace {

Settings make_settings(const py::kwargs& given) {
  Settings settings;
  for (const SettingSpec& spec : setting_specs()) {
    if (!given.contains(spec.name)) continue;
    const py::object value = given[spec.name];
    if (value.is_none() && spec.automatic != nullptr) continue;
    std::visit(
        [&]<class Value>(Value Settings::*field) {
          try {
            settings.*field = value.cast<Value>();
          } catch (const py::cast_error&) {
            throw py::type_error(concat(spec.name, " must be ",
                                        std::is_integral_v<Value>     ? "a whole number"
                                        : std::is_arithmetic_v<Value> ? "a number"
                                                                      : "a string",
                                        ", not ", py::repr(value).cast<std::string>()));
          }
        },
        spec.field);
  }
  validate(settings, Spelling::argument);
  return settings;
}

py::object value_of(const Settings& settings, const SettingSpec& spec) {
  return std::visit([&](auto field) { return py::cast(settings.*field); }, spec.field);
}

py::dict values_of(const Settings& settings) {
  py::dict values;
  for (const SettingSpec& spec : setting_specs()) values[spec.name] = value_of(settings, spec);
  return values;
}

py::list declarations() {
  py::list declared;
  for (const SettingSpec& spec : setting_specs()) {
    const py::object standard = value_of({}, spec);
    const py::type kind = py::type::of(standard);
    const py::object value = spec.python_default         ? kind(*spec.python_default)
                             : spec.automatic != nullptr ? py::none()
                                                         : standard;
    declared.append(py::dict("name"_a = spec.name, "kind"_a = kind, "default"_a = value,
                             "help"_a = spec.help,
                             "is_switch"_a = spec.most == 1 && py::isinstance<py::int_>(standard),
                             "automatic"_a = value.is_none() ? spec.automatic : "",
                             "earlier"_a = spec.earlier ? kind(*spec.earlier) : value));
  }
  return declared;
}

}  // namespace

void bind_settings(py::module_& module) {
  py::class_<CorpusShape>(module, "CorpusShape")
      .def(py::init([](const Array<std::uint64_t>& counts, std::uint64_t sentences) {
        return CorpusShape::of(span_of(counts), sentences);
      }));
  py::class_<Settings>(module, "Settings")
      .def(py::init(&make_settings))
      .def("values", values_of)
      .def("with_preset",
           [](const Settings& settings, std::string_view name, const Given& given,
              const std::optional<CorpusShape>& corpus) {
             const PresetChoice choice =
                 choose_preset(settings, name, given, corpus.value_or(CorpusShape{}));
             return std::pair(choice.settings, choice.account);
           })
      .def_property_readonly("has_subwords", &Settings::has_subwords)
      .def_property_readonly("noise_count", &Settings::noise_count)
      .def_property_readonly("first_rate", &Settings::first_rate)
      .def_property_readonly("thread_count", &Settings::thread_count);
  module.def("declared_settings", declarations);
}

}  // namespace zipfvec
