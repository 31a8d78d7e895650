#include "base/error.h"
#include "base/machine.h"
#include "bindings/convert.h"
#include "noise/policy.h"
#include "noise/zipf.h"
#include "train/replica.h"
#include "train/trainer.h"

namespace zipfvec {
namespace {

using OptionalArray = std::optional<py::array>;

Options make_options(const py::kwargs& given) {
  Options options;
  for (const OptionSpec& spec : option_specs()) {
    if (!given.contains(spec.argument)) continue;
    const py::object value = given[spec.argument];
    if (value.is_none() && spec.has_automatic) continue;
    std::visit(
        [&]<class Value>(Value Options::*field) {
          try {
            options.*field = value.cast<Value>();
          } catch (const py::cast_error&) {
            throw py::type_error(concat(spec.argument, " must be ",
                                        std::is_integral_v<Value> ? "a whole number" : "a number",
                                        ", not ", py::repr(value).cast<std::string>()));
          }
        },
        spec.field);
  }
  validate(options, Spelling::argument);
  return options;
}

py::dict option_values(const Options& options) {
  py::dict values;
  for (const OptionSpec& spec : option_specs())
    std::visit([&](auto field) { values[spec.argument] = options.*field; }, spec.field);
  return values;
}

Tally train(const Plan& plan, const Corpus& corpus, const py::array& input,
            const OptionalArray& output, const OptionalArray& nodes,
            const Array<std::uint8_t>& frozen, const Pass& pass, const py::function& report) {
  const Model model{matrix_view(input), matrix_view(output), matrix_view(nodes), span_of(frozen)};
  const py::gil_scoped_release release;
  return train_pass(plan, corpus, model, pass, python_report(report));
}

void bind_options(py::module_& module) {
  py::class_<Options>(module, "Options")
      .def(py::init(&make_options))
      .def("values", option_values)
      .def_property_readonly("noise_count", &Options::noise_count)
      .def_property_readonly("first_rate", &Options::first_rate)
      .def_property_readonly("thread_count", &Options::thread_count);
  module.def("option_help", [] {
    py::dict help;
    for (const OptionSpec& spec : option_specs()) help[spec.argument] = spec.help;
    return help;
  });
  module.def("preset", [](const std::string& name) {
    py::dict values;
    for (const auto& [spec, value] : preset_values(name)) {
      values[spec->argument] = std::holds_alternative<double Options::*>(spec->field)
                                   ? py::cast(value)
                                   : py::cast(static_cast<std::int64_t>(value));
    }
    return values;
  });
}

void bind_noise(py::module_& module) {
  module.def("parse_noise", [](const std::string& spec) {
    return py::cpp_function([policy = parse_noise(spec)](const WordCounts& words) {
      const Noise noise = policy(words);
      return py::make_tuple(array_of(noise.weights), noise.rate);
    });
  });
  module.def("noise_probabilities", [](const Array<double>& weights) {
    return array_of(noise_probabilities(span_of(weights)));
  });
  module.def("draw_noise", [](const Array<double>& weights, std::size_t count, std::uint64_t seed) {
    const UnigramTable table(noise_probabilities(span_of(weights)));
    Random random(seed);
    std::vector<WordId> drawn(count);
    table.draw(random, drawn);
    return array_of(drawn);
  });
}

void bind_replica(py::module_& module) {
  py::class_<Replica>(module, "Replica")
      .def(py::init([](const Plan& plan, const py::array& input, const OptionalArray& output,
                       const OptionalArray& nodes) {
             return std::make_unique<Replica>(
                 plan, Model{matrix_view(input), matrix_view(output), matrix_view(nodes), {}});
           }),
           py::keep_alive<1, 2>(), py::keep_alive<1, 3>(), py::keep_alive<1, 4>(),
           py::keep_alive<1, 5>())
      .def("changed",
           [](const Replica& replica, std::uint8_t layer, std::size_t first, std::size_t last) {
             return array_of(replica.changed(Layer{layer}, first, last));
           })
      .def("pack",
           [](const Replica& replica, std::uint8_t layer, const Array<WordId>& ids) {
             py::array_t<float> changes({span_of(ids).size(), replica.columns()});
             replica.pack(Layer{layer}, span_of(ids), changes.mutable_data());
             return changes;
           })
      .def("apply",
           [](Replica& replica, std::uint8_t layer, const Array<WordId>& ids,
              const Array<float>& sums, const Array<std::uint32_t>& workers, double effort) {
             if (workers.size() != ids.size() ||
                 span_of(sums).size() != span_of(ids).size() * replica.columns())
               throw Error("the changes do not match the rows");
             replica.apply(Layer{layer}, span_of(ids), sums.data(), span_of(workers), effort);
           });
}

}  // namespace

void bind_training(py::module_& module) {
  bind_options(module);
  bind_noise(module);
  bind_replica(module);
  module.def("new_matrix", [](std::size_t rows, std::size_t columns) {
    require_memory(
        static_cast<double>(rows) * static_cast<double>(padded_width(columns) * sizeof(float)),
        concat(rows, " rows of ", columns));
    return matrix_array(Matrix(rows, columns));
  });
  module.def("is_matrix", is_matrix);
  module.def("model_bytes", model_bytes);
  module.def("require_model_memory", require_model_memory);
  module.def("randomize", [](const py::array& matrix, std::size_t first, double range,
                             std::uint64_t seed, int threads) {
    const MatrixView view = matrix_view(matrix);
    const py::gil_scoped_release release;
    randomize(view, std::min(first, view.rows), range, seed, python_crew(threads));
  });

  py::class_<Plan>(module, "Plan")
      .def(py::init([](const Options& options, const Array<std::uint64_t>& counts,
                       const Array<double>& weights) {
        return std::make_unique<Plan>(options, span_of(counts), span_of(weights));
      }))
      .def_property_readonly("thread_count",
                             [](const Plan& plan) { return plan.options.thread_count(); });
  py::class_<Pass>(module, "Pass")
      .def(py::init([](std::uint64_t number, double first_rate, double last_rate,
                       std::uint64_t begin, std::uint64_t end, std::uint64_t parts) {
             return Pass{number, {first_rate, last_rate}, begin, end, parts};
           }),
           "number"_a, "first_rate"_a, "last_rate"_a, "begin"_a = 0, "end"_a = 1, "parts"_a = 1);
  py::class_<Tally>(module, "Tally")
      .def(py::init<std::uint64_t, std::uint64_t, std::uint64_t, double>())
      .def_readonly("words", &Tally::words)
      .def_readonly("kept_words", &Tally::kept_words)
      .def_readonly("examples", &Tally::examples)
      .def_readonly("loss", &Tally::loss);
  module.def("train_pass", train);
}

}  // namespace zipfvec
