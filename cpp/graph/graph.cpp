#include "graph/graph.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.h"

namespace zipfvec {
namespace {

/// Groups the edges that `for_edges(use)` names by their first node, in the order that they come.
template <class ForEdges>
Adjacency grouped(std::size_t nodes, bool has_weights, const ForEdges& for_edges) {
  Adjacency found;
  found.starts.assign(nodes + 2, 0);
  for_edges([&](WordId from, WordId, float) { ++found.starts[from + 2]; });
  std::partial_sum(found.starts.begin(), found.starts.end(), found.starts.begin());
  found.targets.resize(found.starts.back());
  found.weights.resize(has_weights ? found.targets.size() : 0);
  for_edges([&](WordId from, WordId to, float weight) {
    const std::uint64_t place = found.starts[from + 1]++;
    found.targets[place] = to;
    if (has_weights) found.weights[place] = weight;
  });
  found.starts.pop_back();
  return found;
}

/// Of edges with one target, the heaviest comes first.
void sort_edges(Adjacency& edges, std::size_t first_node, std::size_t end_node) {
  std::vector<std::pair<WordId, float>> own;
  for (std::size_t node = first_node; node < end_node; ++node) {
    const std::uint64_t first = edges.starts[node], end = edges.starts[node + 1];
    if (edges.weights.empty()) {
      std::sort(edges.targets.data() + first, edges.targets.data() + end);
      continue;
    }
    own.clear();
    for (std::uint64_t at = first; at < end; ++at)
      own.emplace_back(edges.targets[at], -edges.weights[at]);
    std::ranges::sort(own);
    for (std::uint64_t at = first; const auto& [target, weight] : own)
      edges.targets[at] = target, edges.weights[at++] = -weight;
  }
}

void drop_repeats(Adjacency& edges) {
  std::uint64_t kept = 0;
  for (std::uint64_t node = 0, at = 0; node + 1 < edges.starts.size(); ++node) {
    for (const std::uint64_t first = kept; at < edges.starts[node + 1]; ++at) {
      if (kept > first && edges.targets[kept - 1] == edges.targets[at]) continue;
      if (!edges.weights.empty()) edges.weights[kept] = edges.weights[at];
      edges.targets[kept++] = edges.targets[at];
    }
    edges.starts[node + 1] = kept;
  }
  edges.targets.resize(kept), edges.targets.shrink_to_fit();
  edges.weights.resize(edges.weights.empty() ? 0 : kept), edges.weights.shrink_to_fit();
}

}  // namespace

bool Graph::is_sound() const {
  if (starts.empty() || starts.front() != 0 || starts.back() != targets.size() ||
      !std::ranges::is_sorted(starts) || (!weights.empty() && weights.size() != targets.size()))
    return false;
  std::size_t faults = 0;
  for (std::size_t node = 0; node < nodes(); ++node) {
    const std::uint64_t first = starts[node], end = starts[node + 1];
    for (std::uint64_t at = first + 1; at < end; ++at)
      faults += targets[at - 1] >= targets[at] ? 1 : 0;
    faults += end > first && targets[end - 1] >= nodes() ? 1 : 0;
  }
  return faults == 0 && std::ranges::all_of(weights, [](float weight) {
           return weight > 0 && std::isfinite(weight);
         });
}

Adjacency adjacency_of(std::size_t nodes, EdgeList edges, bool is_directed,
                       const ThreadPool& pool) {
  const auto is_node = [&](WordId node) { return node < nodes; };
  const bool has_weights = !edges.weights.empty();
  if (edges.targets.size() != edges.sources.size() ||
      (has_weights && edges.weights.size() != edges.sources.size()) ||
      !std::ranges::all_of(edges.sources, is_node) ||
      !std::ranges::all_of(edges.targets, is_node) ||
      !std::ranges::all_of(edges.weights, [](float weight) { return weight >= 0; }))
    throw Error("the edges do not match the nodes");
  Adjacency found = grouped(nodes, has_weights, [&](const auto& use) {
    for (std::size_t at = 0; at < edges.sources.size(); ++at) {
      const float weight = has_weights ? edges.weights[at] : 1;
      use(edges.sources[at], edges.targets[at], weight);
      if (!is_directed) use(edges.targets[at], edges.sources[at], weight);
    }
  });
  pool.for_ranges(nodes, 1024,
                  [&](std::size_t first, std::size_t end) { sort_edges(found, first, end); });
  drop_repeats(found);
  return found;
}

Adjacency merged(Graph graph, Graph changes) {
  if (changes.nodes() < graph.nodes()) throw Error("the edges do not match the nodes");
  const bool has_weights = !graph.weights.empty() || !changes.weights.empty();
  Adjacency found;
  found.starts.reserve(changes.starts.size());
  found.targets.reserve(graph.targets.size() + changes.targets.size());
  found.weights.reserve(has_weights ? found.targets.capacity() : 0);
  const auto keep = [&](std::uint64_t first, std::uint64_t end) {
    found.targets.insert(found.targets.end(), graph.targets.data() + first,
                         graph.targets.data() + end);
    for (std::uint64_t at = first; has_weights && at < end; ++at)
      found.weights.push_back(graph.weight(at));
  };
  for (std::size_t node = 0; node < changes.nodes(); ++node) {
    std::uint64_t at = graph.starts[std::min(node, graph.nodes())];
    const std::uint64_t end = graph.starts[std::min(node + 1, graph.nodes())];
    for (std::uint64_t change = changes.starts[node]; change < changes.starts[node + 1]; ++change) {
      const WordId target = changes.targets[change];
      const std::uint64_t first = at;
      while (at < end && graph.targets[at] < target) ++at;
      keep(first, at);
      const bool is_known = at < end && graph.targets[at] == target;
      const float weight =
          is_known && changes.weights.empty() ? graph.weight(at) : changes.weight(change);
      at += is_known ? 1 : 0;
      if (weight == 0) continue;
      found.targets.push_back(target);
      if (has_weights) found.weights.push_back(weight);
    }
    keep(at, end);
    found.starts.push_back(found.targets.size());
  }
  return found;
}

Adjacency reversed(Graph graph) {
  return grouped(graph.nodes(), !graph.weights.empty(), [&](const auto& use) {
    for (WordId node = 0; node < graph.nodes(); ++node) {
      for (std::uint64_t at = graph.starts[node]; at < graph.starts[node + 1]; ++at)
        use(graph.targets[at], node, graph.weight(at));
    }
  });
}

}  // namespace zipfvec
