#include "base/error.h"
#include "base/os/machine.h"
#include "bindings/convert.h"
#include "train/trainer.h"
#include "train/word2vec.h"

namespace zipfvec {
namespace {

Matrix new_matrix(std::size_t rows, std::size_t columns) {
  require_memory(TableShape{"", rows, columns}.bytes(), concat(rows, " rows of ", columns));
  return {rows, columns};
}

void bind_tables(py::module_& module) {
  module.def("new_matrix", [](std::size_t rows, std::size_t columns) {
    return matrix_array(new_matrix(rows, columns));
  });
  module.def("is_matrix", is_matrix);
  py::class_<TableShape>(module, "TableShape")
      .def_readonly("name", &TableShape::name)
      .def_readonly("rows", &TableShape::rows)
      .def_readonly("columns", &TableShape::columns)
      .def_property_readonly("bytes", &TableShape::bytes)
      .def("start",
           [](const TableShape& shape, const py::array& table, std::size_t first, int threads) {
             const MatrixView view = matrix_view(table);
             without_gil([&] { start_rows(shape, view, first, python_pool(threads)); });
           });
  module.def("word2vec_shapes", word2vec_shapes);
  module.def("require_model_memory",
             [](const std::vector<TableShape>& shapes) { require_model_memory(shapes); });
  module.def("add_context",
             [](const py::array& published, const py::array& inputs, const py::array& outputs,
                const Array<std::uint8_t>& frozen, float share) {
               const MatrixView to = rows_view(published), context = rows_view(outputs);
               const Table from{rows_view(inputs), span_of(frozen)};
               for (const MatrixView table : {MatrixView(from), context}) {
                 if (table.rows < to.rows || table.columns != to.columns ||
                     (frozen.size() > 0 && from.frozen.size() < to.rows))
                   throw Error("the weights do not match the vocabulary and settings");
               }
               add_context(to, from, context, share);
             });
}

}  // namespace

void bind_training(py::module_& module) {
  bind_tables(module);
  py::class_<Pass>(module, "Pass")
      .def_readonly("number", &Pass::number)
      .def("rate_at", [](const Pass& pass, double fraction) { return pass.rates.at(fraction); })
      .def("part",
           [](const Pass& pass, std::uint64_t begin, std::uint64_t end, std::uint64_t parts) {
             return Pass{pass.number, pass.rates, begin, end, parts};
           });
  py::class_<Run>(module, "Run")
      .def(py::init([](std::uint64_t epochs, double first, double last, std::uint64_t earlier) {
        return Run{epochs, {first, last}, earlier};
      }))
      .def("epoch", &Run::pass);
  py::class_<Tally>(module, "Tally")
      .def(py::init<std::uint64_t, std::uint64_t, std::uint64_t, double>())
      .def_readonly("words", &Tally::words)
      .def_readonly("kept_words", &Tally::kept_words)
      .def_readonly("examples", &Tally::examples)
      .def_readonly("loss", &Tally::loss);

  module.def("huffman_merges", [](const Array<std::uint64_t>& counts, const Array<WordId>& places) {
    return array_of(huffman_merges(span_of(counts), span_of(places)));
  });
  module.def("require_tree", [](const Array<WordId>& merges) { HuffmanTree{span_of(merges)}; });
  const py::class_<Method> method(module, "Method");
  py::class_<Word2Vec, Method>(module, "Word2Vec")
      .def(py::init([](const Settings& settings, const Array<std::uint64_t>& counts,
                       const Array<double>& weights, const Array<WordId>& merges,
                       const Subwords& subwords) {
        return std::make_unique<Word2Vec>(
            word2vec_plan(settings, span_of(counts), span_of(weights), span_of(merges), subwords));
      }));
  py::class_<Trainer>(module, "Trainer")
      .def(py::init([](const Method& method, const py::tuple& tables, const py::tuple& frozen) {
             return std::make_unique<Trainer>(method, model_of(tables, frozen));
           }),
           py::keep_alive<1, 2>(), py::keep_alive<1, 3>(), py::keep_alive<1, 4>())
      .def_property_readonly(
          "thread_count",
          [](const Trainer& trainer) { return trainer.plan().settings.thread_count(); })
      .def_property_readonly("table_rows",
                             [](const Trainer& trainer) {
                               std::vector<std::size_t> rows;
                               for (const Table& table : trainer.model())
                                 rows.push_back(table.rows);
                               return rows;
                             })
      .def("train", [](Trainer& trainer, const Corpus& corpus, const Pass& pass,
                       const py::function& report) {
        return without_gil([&] {
          return trainer.train(
              corpus, pass, [&](const Tally& tally) { with_gil([&] { report(Tally(tally)); }); });
        });
      });
}

}  // namespace zipfvec
