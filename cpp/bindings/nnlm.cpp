#include "bindings/convert.h"
#include "nnlm/scoring.h"
#include "nnlm/trainer.h"

namespace zipfvec {

void bind_nnlm(py::module_& module) {
  using nnlm::Network;
  py::class_<Network>(module, "Network")
      .def(
          py::init([](const py::array& embeddings, const py::array& hidden,
                      const py::array& outputs, const Array<std::uint64_t>& counts,
                      const Array<double>& noise, std::int64_t hs, std::int64_t nce,
                      std::int64_t threads, std::int64_t seed) {
            const Options options{
                .sample = 0, .hs = hs, .negative = 0, .nce = nce, .threads = threads, .seed = seed};
            return std::make_unique<Network>(options, span_of(counts), span_of(noise),
                                             matrix_view(embeddings), matrix_view(hidden),
                                             matrix_view(outputs));
          }),
          py::keep_alive<1, 2>(), py::keep_alive<1, 3>(), py::keep_alive<1, 4>())
      .def("train_pass",
           [](const Network& network, const Corpus& corpus, std::size_t batch_size,
              double weight_decay, const Pass& pass, const py::function& report) {
             const py::gil_scoped_release release;
             return nnlm::train_pass(network, corpus, {batch_size, weight_decay}, pass,
                                     python_report(report));
           })
      .def("log_probabilities",
           [](const Network& network, const Array<WordId>& ids, std::size_t skip) {
             std::vector<float> scores;
             {
               const py::gil_scoped_release release;
               scores = nnlm::log_probabilities(network, span_of(ids), skip,
                                                python_crew(network.plan.options.thread_count()));
             }
             return array_of(scores);
           })
      .def("next_probabilities", [](const Network& network, const Array<WordId>& ids) {
        return array_of(nnlm::next_probabilities(network, span_of(ids)));
      });
}

}  // namespace zipfvec
