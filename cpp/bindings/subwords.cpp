#include "base/error.h"
#include "bindings/convert.h"
#include "model/ngram_table.h"
#include "model/unseen_words.h"

namespace zipfvec {

void bind_subwords(py::module_& module) {
  py::class_<Ngrams>(module, "Ngrams")
      .def(py::init<int, int, std::uint32_t, bool>())
      .def("buckets_of",
           [](const Ngrams& ngrams, const py::sequence& keys) {
             const Spelt spelt(keys);
             std::vector<std::uint32_t> buckets, all;
             std::vector<std::int64_t> counts;
             for (const std::string_view word : spelt.words) {
               ngrams.find_buckets(word, buckets);
               all.insert(all.end(), buckets.begin(), buckets.end());
               counts.push_back(std::ssize(buckets));
             }
             return py::make_tuple(array_of(all), array_of(counts));
           })
      .def("layout", [](const Ngrams& ngrams, const py::sequence& keys,
                        const Array<std::uint64_t>& counts, const Array<std::int32_t>& earlier) {
        const NgramLayout layout(ngrams, Spelt(keys).words, span_of(counts), span_of(earlier));
        return py::make_tuple(array_of(layout.row_of_bucket), array_of(layout.sources));
      });
  py::class_<Subwords>(module, "Subwords")
      .def(py::init<>())
      .def(py::init([](const Ngrams& ngrams, const py::sequence& keys,
                       const Array<std::int32_t>& row_of_bucket, double word_weight) {
        return Subwords(ngrams, Spelt(keys).words, span_of(row_of_bucket), word_weight);
      }))
      .def("fit_unseen_words",
           [](const Subwords& subwords, const Settings& settings, const py::array& inputs,
              const py::array& outputs, const py::array& ngrams) {
             const std::array views{rows_view(inputs), rows_view(outputs), rows_view(ngrams)};
             without_gil(
                 [&] { fit_unseen_words(settings, subwords, views[0], views[1], views[2]); });
           })
      .def("rows_of", [](const Subwords& subwords, const Array<WordId>& words) {
        std::vector<std::uint8_t> flags(subwords.row_count());
        for (const WordId word : span_of(words)) {
          if (word >= subwords.word_count()) throw Error("a word is outside the model");
          for (const WordId row : subwords.ngram_rows(word)) flags[row] = 1;
        }
        return array_of(flags);
      });
  py::class_<NgramTable>(module, "NgramTable")
      .def(py::init([](const Ngrams& ngrams, const Array<std::int32_t>& row_of_bucket,
                       const py::array& vectors) {
             return NgramTable(ngrams, span_of(row_of_bucket), rows_view(vectors));
           }),
           "ngrams"_a, "row_of_bucket"_a.noconvert(), "vectors"_a, py::keep_alive<1, 3>(),
           py::keep_alive<1, 4>());
}

}  // namespace zipfvec
