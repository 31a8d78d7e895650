#include "base/error.h"
#include "bindings/array_trainer.h"
#include "sharing/replica.h"
#include "train/word2vec.h"

namespace zipfvec {
namespace {

void bind_tables(py::module_& module) {
  py::class_<TableShape>(module, "TableShape")
      .def_readonly("name", &TableShape::name)
      .def_readonly("rows", &TableShape::rows)
      .def_readonly("columns", &TableShape::columns)
      .def_property_readonly("bytes", &TableShape::bytes)
      .def("start",
           [](const TableShape& shape, const py::array& table, std::size_t first, int threads) {
             const MatrixView view = rows_view(table);
             without_gil([&] { start_rows(shape, view, first, python_pool(threads)); });
           });
  module.def("word2vec_shapes", word2vec_shapes);
  module.def("require_model_memory",
             [](const std::vector<TableShape>& shapes) { require_model_memory(shapes); });
  module.def("huffman_merges", [](const Array<std::uint64_t>& counts, const Array<WordId>& places) {
    return array_of(huffman_merges(span_of(counts), span_of(places)));
  });
  module.def("require_tree", [](const Array<WordId>& merges) { HuffmanTree{span_of(merges)}; });
  module.def("rearranged_tree",
             [](const Array<WordId>& merges, const Array<std::int64_t>& earlier) {
               const RearrangedTree tree(span_of(merges), span_of(earlier));
               return py::make_tuple(array_of(tree.merges), array_of(tree.earlier_nodes));
             });
}

}  // namespace

void bind_training(py::module_& module) {
  bind_tables(module);
  py::class_<Pass>(module, "Pass")
      .def_readonly("number", &Pass::number)
      .def_readonly("closes_run", &Pass::closes_run)
      .def("rate_at", [](const Pass& pass, double fraction) { return pass.rates.at(fraction); })
      .def("part",
           [](const Pass& pass, std::uint64_t begin, std::uint64_t end, std::uint64_t parts) {
             return Pass{pass.number, pass.rates,     begin,           end,
                         parts,       pass.opens_run, pass.closes_run, pass.run_rate};
           });
  py::class_<Run>(module, "Run")
      .def(py::init([](std::uint64_t epochs, double first, double last, std::uint64_t earlier) {
        return Run{epochs, {first, last}, earlier};
      }))
      .def("epoch", &Run::pass);
  py::class_<Tally>(module, "Tally")
      .def(py::init<std::uint64_t, std::uint64_t, std::uint64_t, double, int, bool>())
      .def_readonly("words", &Tally::words)
      .def_readonly("kept_words", &Tally::kept_words)
      .def_readonly("examples", &Tally::examples)
      .def_readonly("loss", &Tally::loss)
      .def_readonly("workers", &Tally::workers)
      .def_readonly("is_int16", &Tally::is_int16);

  const py::class_<Method> method(module, "Method");
  py::class_<Word2Vec, Method>(module, "Word2Vec")
      .def(py::init([](const Settings& settings, const Array<std::uint64_t>& counts,
                       const Array<double>& weights, const Array<WordId>& merges,
                       const Subwords& subwords) {
        return std::make_unique<Word2Vec>(
            word2vec_plan(settings, span_of(counts), span_of(weights), span_of(merges), subwords));
      }));
  py::class_<ArrayTrainer>(module, "Trainer")
      .def(py::init([](const Method& method, const std::vector<Array<std::uint8_t>>& frozen,
                       bool is_partial) {
             FrozenRows flags;
             for (const auto& each : frozen)
               flags.emplace_back(each.data(), each.data() + each.size());
             return std::make_unique<ArrayTrainer>(method, std::move(flags), is_partial);
           }),
           py::keep_alive<1, 2>())
      .def("load", &ArrayTrainer::load)
      .def("store", &ArrayTrainer::store)
      .def("array", &ArrayTrainer::array)
      .def("fit_unit",
           [](ArrayTrainer& arrays, const Pass& pass, const Replica& replica) {
             without_gil([&] {
               const float earlier = arrays.trainer.model().unit();
               arrays.trainer.fit_unit(pass, replica.agreed());
               if (arrays.trainer.model().unit() != earlier)
                 replica.round_as_live({replica.plan().settings.thread_count()});
             });
           })
      .def("train", [](ArrayTrainer& arrays, const Corpus& corpus, const Pass& pass,
                       const py::function& report) {
        return without_gil([&] {
          return arrays.trainer.train(
              corpus, pass, [&](const Tally& tally) { with_gil([&] { report(Tally(tally)); }); });
        });
      });
}

}  // namespace zipfvec
