#include "search/ranking.h"

#include "base/error.h"
#include "bindings/convert.h"
#include "search/pairs.h"

namespace zipfvec {
namespace {

using SparseArrays = std::tuple<Array<std::int64_t>, Array<std::int32_t>, Array<float>>;

SparseRows sparse_rows(const SparseArrays& arrays) {
  return {span_of(std::get<0>(arrays)), span_of(std::get<1>(arrays)), span_of(std::get<2>(arrays))};
}

py::tuple rank(std::size_t questions, const Array<float>& biases,
               const std::vector<std::pair<py::array, py::array>>& dense,
               const std::vector<std::tuple<SparseArrays, SparseArrays, float, float>>& sparse,
               std::size_t topn, bool with_features, int threads) {
  py::array_t<std::int64_t> rows({questions, topn});
  py::array_t<float> scores({questions, topn}),
      features({with_features ? questions : 0, topn, sparse.size()});
  Ranking ranking{
      questions, span_of(biases), {}, {}, with_features ? features.mutable_data() : nullptr};
  for (const auto& [queries, items] : dense)
    ranking.dense.push_back({rows_view(queries), rows_view(items)});
  for (const auto& [asked, table, knee, weight] : sparse)
    ranking.sparse.push_back({sparse_rows(asked), sparse_rows(table), knee, weight});
  const Answers answers{topn, rows.mutable_data(), scores.mutable_data()};
  without_gil([&] { rank_items(ranking, answers, python_pool(threads)); });
  return py::make_tuple(rows, scores, features);
}

}  // namespace

void bind_ranking(py::module_& module) {
  module.def("rank_items", rank);
  module.def(
      "add_pairs",
      [](const Array<std::int32_t>& ids, Array<std::int32_t>& partners, Array<float>& weights,
         const std::tuple<std::size_t, float, float, float>& reach, const Array<float>& scales,
         const Array<bool>& is_old, int threads) {
        if (partners.ndim() != 2 || partners.shape(1) == 0 || weights.size() != partners.size())
          throw Error("the pairs' tables do not match");
        const auto size = static_cast<std::size_t>(partners.size());
        const PairTable table{static_cast<std::size_t>(partners.shape(1)),
                              {partners.mutable_data(), size},
                              {weights.mutable_data(), size}};
        const auto [farthest, fading, backwards, least] = reach;
        const PairRule rule{farthest, fading, backwards, least, span_of(scales), span_of(is_old)};
        without_gil([&] { add_pairs(span_of(ids), table, rule, python_pool(threads)); });
      },
      "ids"_a, "partners"_a.noconvert(), "weights"_a.noconvert(), "rule"_a, "scales"_a, "is_old"_a,
      "threads"_a);
  module.def("repeats_in", [](const Array<std::int32_t>& ids) {
    Array<bool> marks(ids.size());
    mark_repeats(span_of(ids), {marks.mutable_data(), span_of(ids).size()});
    return marks;
  });
}

}  // namespace zipfvec
