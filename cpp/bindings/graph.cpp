#include "base/error.h"
#include "bindings/convert.h"
#include "graph/neighbours.h"
#include "graph/settling.h"
#include "graph/walks.h"

namespace zipfvec {
namespace {

/// A graph whose arrays NumPy holds.
struct HeldGraph {
  [[nodiscard]] Graph view() const { return {span_of(starts), span_of(targets), span_of(weights)}; }

  Array<std::uint64_t> starts;
  Array<WordId> targets;
  Array<float> weights;
};

template <class T>
Array<T> adopted(std::vector<T>& values) {
  auto owned = std::make_unique<std::vector<T>>(std::move(values));
  const py::capsule owner(owned.get(),
                          [](void* held) { delete static_cast<std::vector<T>*>(held); });
  const std::vector<T>& kept = *owned.release();
  Array<T> array(std::ssize(kept), kept.data(), owner);
  array.attr("setflags")("write"_a = false);
  return array;
}

template <class Make>
HeldGraph held(const Make& make) {
  Adjacency made = without_gil(make);
  return {adopted(made.starts), adopted(made.targets), adopted(made.weights)};
}

std::vector<Graph> ways_of(const std::vector<const HeldGraph*>& graphs) {
  std::vector<Graph> ways;
  ways.reserve(graphs.size());
  for (const HeldGraph* const graph : graphs) ways.push_back(graph->view());
  return ways;
}

std::span<const WordId> nodes_in(const Array<WordId>& nodes, const Graph& graph) {
  if (std::ranges::any_of(span_of(nodes), [&](WordId node) { return node >= graph.nodes(); }))
    throw Error("a node is outside the graph");
  return span_of(nodes);
}

template <class Value, class Find>
py::array of_pairs(const Graph& graph, const Array<WordId>& sources, const Array<WordId>& targets,
                   const Find& find) {
  const std::span from = nodes_in(sources, graph), to = nodes_in(targets, graph);
  if (from.size() != to.size()) throw Error("the pairs' two columns differ in length");
  py::array_t<Value> found(std::ssize(from));
  Value* const out = found.mutable_data();
  without_gil([&] { std::ranges::transform(from, to, out, find); });
  return found;
}

void bind_structure(py::module_& module) {
  py::class_<HeldGraph>(module, "Graph")
      .def_readonly("starts", &HeldGraph::starts)
      .def_readonly("targets", &HeldGraph::targets)
      .def_readonly("weights", &HeldGraph::weights)
      .def_static("of_arrays",
                  [](Array<std::uint64_t> starts, Array<WordId> targets, Array<float> weights) {
                    HeldGraph graph{std::move(starts), std::move(targets), std::move(weights)};
                    const Graph view = graph.view();
                    return without_gil([&] { return view.is_sound(); })
                               ? std::optional(std::move(graph))
                               : std::nullopt;
                  })
      .def_static("of_edges",
                  [](std::size_t nodes, const Array<WordId>& sources, const Array<WordId>& targets,
                     const Array<float>& weights, bool is_directed, int threads) {
                    const EdgeList edges{span_of(sources), span_of(targets), span_of(weights)};
                    return held([&] {
                      return adjacency_of(nodes, edges, is_directed, python_pool(threads));
                    });
                  })
      .def("merged",
           [](const HeldGraph& graph, const HeldGraph& changes) {
             return held([own = graph.view(), more = changes.view()] { return merged(own, more); });
           })
      .def("reversed",
           [](const HeldGraph& graph) {
             return held([own = graph.view()] { return reversed(own); });
           })
      .def("weights_of",
           [](const HeldGraph& graph, const Array<WordId>& sources, const Array<WordId>& targets) {
             const Graph view = graph.view();
             return of_pairs<float>(view, sources, targets, [&](WordId from, WordId to) {
               const std::uint64_t edge = view.find(from, to);
               return edge == Graph::kNoEdge ? 0 : view.weight(edge);
             });
           });
}

void bind_walks(py::module_& module) {
  py::class_<Walker>(module, "Walker")
      .def(py::init([](const HeldGraph& graph, double p, double q, std::uint64_t steps) {
             const Graph view = graph.view();
             return without_gil([&] { return std::make_unique<Walker>(view, p, q, steps); });
           }),
           py::keep_alive<1, 2>());
  py::class_<Walks>(module, "Walks")
      .def(py::init([](const Walker& walker, std::uint64_t first, std::uint64_t end,
                       std::size_t length, std::uint64_t seed, int threads, std::uint64_t budget,
                       const std::optional<std::filesystem::path>& scratch) {
        return without_gil([&] {
          return std::make_unique<Walks>(walker, WalkRange{first, end, length, seed},
                                         python_pool(threads),
                                         Budget{budget, scratch.value_or("")});
        });
      }))
      .def("counts",
           [](const Walks& walks) {
             return array_of(without_gil([&] { return walks.counts(python_pool()); }));
           })
      .def("encode", [](Walks& walks, const Array<WordId>& ids, int threads) {
        return without_gil([&] { return walks.encode(span_of(ids), python_pool(threads)); });
      });
}

using Graphs = std::vector<const HeldGraph*>;

/// For pairs, and as NAME_from for one node and all others.
template <class Index>
void bind_index(py::module_& module, const std::string& name) {
  module.def(name.c_str(),
             [](const Graphs& graphs, const Array<WordId>& sources, const Array<WordId>& targets) {
               const std::vector<Graph> ways = ways_of(graphs);
               return of_pairs<float>(ways.at(0), sources, targets, [&](WordId from, WordId to) {
                 return Index(ways).of_pair(from, to);
               });
             });
  module.def((name + "_from").c_str(), [](const Graphs& graphs, WordId node) {
    const std::vector<Graph> ways = ways_of(graphs);
    if (node >= ways.at(0).nodes()) throw Error("a node is outside the graph");
    std::vector<float> scores(ways[0].nodes());
    without_gil([&] { Index(ways).add_to_all(node, scores); });
    return array_of(scores);
  });
}

void bind_neighbours(py::module_& module) {
  module.def("neighbours_means",
             [](const Graphs& graphs, const Array<WordId>& nodes, const py::array& table,
                const Array<float>& centre, const py::array& means, int threads) {
               const std::vector<Graph> ways = ways_of(graphs);
               const MatrixView rows = rows_view(table), out = rows_view(means);
               const std::span asked = nodes_in(nodes, ways.at(0));
               if (rows.rows != ways[0].nodes() || rows.columns != span_of(centre).size() ||
                   out.rows != asked.size() || out.columns != rows.columns)
                 throw Error("the rows do not match the graph");
               without_gil([&] {
                 neighbours_means(ways, asked, rows, span_of(centre), out, python_pool(threads));
               });
             });
  bind_index<AdamicAdar>(module, "adamic_adar");
  bind_index<ThreeSteps>(module, "three_steps");
}

void settle(const std::array<const Walker*, 2>& walkers, const std::array<py::array, 2>& tables,
            const std::array<py::array, 2>& moved, const Array<WordId>& nodes,
            const Array<float>& changes, const Array<double>& shares, const Array<double>& noise,
            const Settings& settings, std::size_t visits) {
  const Graph& graph = walkers[0]->graph;
  const Settling job{*walkers[0],
                     *walkers[1],
                     {rows_view(tables[0]), rows_view(tables[1])},
                     nodes_in(nodes, graph),
                     span_of(changes),
                     span_of(shares),
                     span_of(noise),
                     static_cast<std::size_t>(settings.window),
                     static_cast<std::size_t>(settings.negative),
                     visits,
                     static_cast<float>(settings.first_rate()),
                     static_cast<std::uint64_t>(settings.seed)};
  const std::array rows{rows_view(moved[0]), rows_view(moved[1])};
  bool fits = job.shares.size() == graph.nodes() && job.noise.size() == graph.nodes() &&
              job.changes.size() == job.nodes.size();
  for (std::size_t side = 0; side < 2; ++side) {
    fits &= job.tables[side].rows == graph.nodes() && rows[side].rows == job.nodes.size() &&
            job.tables[side].columns == rows[0].columns && rows[side].columns == rows[0].columns;
  }
  if (!fits) throw Error("the rows do not match the graph");
  without_gil([&] { job.run(rows, python_pool(settings.thread_count())); });
}

}  // namespace

void bind_graph(py::module_& module) {
  bind_structure(module);
  bind_walks(module);
  bind_neighbours(module);
  module.def("settle", settle);
}

}  // namespace zipfvec
