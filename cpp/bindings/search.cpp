#include "base/error.h"
#include "bindings/convert.h"
#include "search/nearest.h"
#include "search/sums.h"

namespace zipfvec {
namespace {

py::tuple nearest(const py::array& vectors, const py::array& terms, std::size_t count,
                  std::size_t positives, const Array<std::int64_t>& excluded,
                  const Array<std::int64_t>& labels, std::size_t topn, int threads) {
  const MatrixView rows = rows_view(vectors);
  const Questions questions{rows_view(terms), count, positives, span_of(excluded), span_of(labels)};
  if (questions.terms.columns != rows.columns)
    throw Error("a query has ", questions.terms.columns, " numbers, not ", rows.columns);
  if (questions.terms.rows < count || (labels.size() > 0 && questions.labels.size() != rows.rows))
    throw Error("the questions or the labels do not match the vectors");
  py::array_t<std::int64_t> found({count, topn});
  py::array_t<float> scores({count, topn});
  const Answers answers{topn, found.mutable_data(), scores.mutable_data()};
  without_gil([&] { find_nearest(rows, questions, answers, python_pool(threads)); });
  return py::make_tuple(found, scores);
}

py::array_t<float> cosines(const py::array& vectors, const Array<float>& query) {
  const MatrixView rows = rows_view(vectors);
  if (span_of(query).size() != rows.columns)
    throw Error("a query has ", query.size(), " numbers, not ", rows.columns);
  py::array_t<float> found(static_cast<py::ssize_t>(rows.rows));
  float* const out = found.mutable_data();
  without_gil([&] { find_cosines(rows, query.data(), out); });
  return found;
}

/// For each token of each text in turn: its id in the vocabulary, or -1.
py::array ids_of_tokens(const Vocabulary& vocabulary, const py::list& texts) {
  std::vector<std::int64_t> ids;
  std::deque<std::string> storage;
  std::vector<WordKey> keys;
  for (const py::handle text : texts) {
    const py::tuple tokens(token_sequence(text));
    for (const py::handle token : tokens)
      vocabulary.words.prefetch(keys.emplace_back(key_bytes(token, storage)));
    for (const WordKey& key : keys) {
      const WordId id = vocabulary.words.find(key);
      ids.push_back(id == kNoWord ? -1 : std::int64_t{id});
    }
    keys.clear();
    storage.clear();
  }
  return array_of(ids);
}

py::array_t<float> weighted_sums(const py::array& vectors, const Array<std::int64_t>& rows,
                                 const Array<float>& weights, const Array<std::int64_t>& ends) {
  const MatrixView table = rows_view(vectors);
  py::array_t<float> sums({span_of(ends).size(), table.columns});
  const MatrixView out = rows_view(sums);
  without_gil([&] { sum_rows(table, span_of(rows), span_of(weights), span_of(ends), out); });
  return sums;
}

}  // namespace

void bind_search(py::module_& module) {
  module.def("nearest", nearest);
  module.def("ids_of_tokens", ids_of_tokens);
  module.def("weighted_sums", weighted_sums);
  module.def("cosines", cosines);
}

}  // namespace zipfvec
