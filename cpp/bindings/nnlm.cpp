#include "bindings/convert.h"
#include "model/working_model.h"
#include "nnlm/method.h"
#include "nnlm/scoring.h"

namespace zipfvec {
namespace {

/// A network's tables, loaded for its predictions.
struct Predictor {
  Predictor(const nnlm::LanguageModel& method, const std::vector<py::array>& tables)
      : threads(method.plan.settings.thread_count()),
        model(method.plan.shapes),
        network(method.network(model.tables())) {
    for (std::size_t table = 0; table < model.tables().size(); ++table)
      model.load(table, rows_view(tables.at(table)), threads);
  }

  int threads;
  WorkingModel model;
  nnlm::Network network;
};

}  // namespace

void bind_nnlm(py::module_& module) {
  using nnlm::LanguageModel;
  module.def("network_shapes",
             [](const Settings& settings, std::size_t hidden_size, bool direct, std::size_t words) {
               return nnlm::network_shapes(settings, {hidden_size, direct}, words);
             });
  py::class_<LanguageModel, Method>(module, "LanguageModel")
      .def(py::init([](Settings settings, std::size_t hidden_size, bool direct,
                       std::size_t batch_size, double weight_decay,
                       const Array<std::uint64_t>& counts, const Array<double>& noise,
                       const Array<WordId>& merges) {
        settings.sample = 0;
        settings.negative = 0;
        if (noise.size() == 0) settings.nce = 0;
        return std::make_unique<LanguageModel>(settings, nnlm::Layout{hidden_size, direct},
                                               nnlm::Descent{batch_size, weight_decay},
                                               span_of(counts), span_of(noise), span_of(merges));
      }));
  py::class_<Predictor>(module, "Predictor")
      .def(py::init<const LanguageModel&, const std::vector<py::array>&>(), py::keep_alive<1, 2>())
      .def("log_probabilities",
           [](const Predictor& predictor, const Array<WordId>& ids, std::size_t skip) {
             return array_of(without_gil([&] {
               return nnlm::log_probabilities(predictor.network, span_of(ids), skip,
                                              python_pool(predictor.threads));
             }));
           })
      .def("next_probabilities", [](const Predictor& predictor, const Array<WordId>& ids) {
        return array_of(nnlm::next_probabilities(predictor.network, span_of(ids)));
      });
}

}  // namespace zipfvec
