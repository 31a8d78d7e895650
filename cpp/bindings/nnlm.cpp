#include "bindings/convert.h"
#include "nnlm/method.h"
#include "nnlm/scoring.h"

namespace zipfvec {

void bind_nnlm(py::module_& module) {
  using nnlm::LanguageModel;
  module.def("network_shapes",
             [](const Settings& settings, std::size_t hidden_size, bool direct, std::size_t words) {
               return nnlm::network_shapes(settings, {hidden_size, direct}, words);
             });
  py::class_<LanguageModel, Method>(module, "LanguageModel")
      .def(py::init([](Settings settings, std::size_t hidden_size, bool direct,
                       std::size_t batch_size, double weight_decay,
                       const Array<std::uint64_t>& counts, const Array<double>& noise) {
        settings.sample = 0;
        settings.negative = 0;
        if (noise.size() == 0) settings.nce = 0;
        return std::make_unique<LanguageModel>(settings, nnlm::Layout{hidden_size, direct},
                                               nnlm::Descent{batch_size, weight_decay},
                                               span_of(counts), span_of(noise));
      }))
      .def("log_probabilities",
           [](const LanguageModel& method, const py::tuple& tables, const Array<WordId>& ids,
              std::size_t skip) {
             const nnlm::Network network = method.network(model_of(tables));
             return array_of(without_gil([&] {
               return nnlm::log_probabilities(network, span_of(ids), skip,
                                              python_pool(method.plan.settings.thread_count()));
             }));
           })
      .def("next_probabilities", [](const LanguageModel& method, const py::tuple& tables,
                                    const Array<WordId>& ids) {
        return array_of(nnlm::next_probabilities(method.network(model_of(tables)), span_of(ids)));
      });
}

}  // namespace zipfvec
