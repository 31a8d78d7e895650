#include "graph/neighbours.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/prefetch.h"
#include "kernels/dispatch.h"

namespace zipfvec {
namespace {

/// Calls `use(neighbour, worth)` for evenly spread ones, each of which stands for several.
template <class Use>
void for_some_neighbours(const Graph& way, const Graph& back, WordId node, const Use& use) {
  constexpr std::size_t kMost = 24;
  const std::size_t degree = way.degree(node), count = std::min(degree, kMost);
  for (std::size_t at = 0; at < count; ++at) {
    const WordId other = way.targets[way.starts[node] + (2 * at + 1) * degree / (2 * count)];
    if (other == node) continue;
    use(other, static_cast<float>(degree) / static_cast<float>(count) /
                   std::sqrt(static_cast<float>(std::max<std::size_t>(back.degree(other), 1))));
  }
}

}  // namespace

void neighbours_means(Ways ways, std::span<const WordId> nodes, MatrixView rows,
                      std::span<const float> centre, MatrixView means, const ThreadPool& pool) {
  constexpr std::size_t kNodesInTask = 512, kAtOnce = 16;
  const Kernels& kernels = chosen_kernels();
  const std::size_t columns = rows.columns;
  const float centre_square =
      std::inner_product(centre.begin(), centre.end(), centre.begin(), 0.0F);
  pool.for_ranges(nodes.size(), kNodesInTask, [&](std::size_t begin, std::size_t end) {
    std::vector<float*> own;
    std::vector<float> weights, part(columns);
    for (std::size_t place = begin; place < end; ++place) {
      own.clear(), weights.clear();
      for (const Graph& way : ways) {
        for (auto at = way.starts[nodes[place]]; at < way.starts[nodes[place] + 1]; ++at)
          own.push_back(rows.row(way.targets[at])), weights.push_back(way.weight(at));
      }
      const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
      const std::span mean(means.row(place), columns);
      std::ranges::fill(mean, 0);
      for (std::size_t first = 0; first < own.size(); first += kAtOnce) {
        const std::size_t count = std::min(kAtOnce, own.size() - first);
        for (const float* const row : std::span(own).subspan(first, count))
          prefetch_row(row, columns);
        float shares = 0;
        for (std::size_t at = first; at < first + count; ++at) {
          float dot = 0, square = 0;
          kernels.project({own[at], 1, columns, 0, centre.data(), &dot, &square});
          const float length = std::sqrt(std::max(square - 2 * dot + centre_square, 1e-12F));
          shares += weights[at] = static_cast<float>(weights[at] / total) / length;
        }
        kernels.sum_rows({&own[first], &weights[first], count, columns}, part.data());
        for (std::size_t at = 0; at < columns; ++at) mean[at] += part[at] - shares * centre[at];
      }
    }
  });
}

float AdamicAdar::worth(WordId node) const {
  std::size_t degree = 0;
  for (const Graph& way : ways_) degree += way.degree(node);
  return 1 / std::log(static_cast<float>(std::max<std::size_t>(degree, 2)));
}

float AdamicAdar::of_pair(WordId from, WordId to) const {
  const bool is_first_smaller = ways_.front().degree(from) <= ways_.back().degree(to);
  const Graph &few = is_first_smaller ? ways_.front() : ways_.back(),
              &many = is_first_smaller ? ways_.back() : ways_.front();
  if (!is_first_smaller) std::swap(from, to);
  float sum = 0;
  for (const WordId between : few.targets.subspan(few.starts[from], few.degree(from)))
    sum += many.find(to, between) != Graph::kNoEdge ? worth(between) : 0;
  return sum;
}

void AdamicAdar::add_to_all(WordId from, std::span<float> scores) const {
  const Graph& graph = ways_.front();
  for (const WordId between : graph.targets.subspan(graph.starts[from], graph.degree(from))) {
    const float own = worth(between);
    for (const WordId to : graph.targets.subspan(graph.starts[between], graph.degree(between)))
      scores[to] += own;
  }
}

float ThreeSteps::of_pair(WordId from, WordId to) const {
  const Graph &out = ways_.front(), &in = ways_.back();
  float sum = 0;
  for_some_neighbours(in, out, to, [&](WordId third, float third_worth) {
    if (third == from) return;
    for_some_neighbours(out, in, from, [&](WordId second, float worth) {
      const bool is_path = second != to && out.find(third, second) != Graph::kNoEdge;
      sum += is_path ? worth * third_worth : 0;
    });
  });
  return sum;
}

void ThreeSteps::add_to_all(WordId from, std::span<float> scores) const {
  const Graph &out = ways_.front(), &in = ways_.back();
  std::vector<float> reached(out.nodes());
  for_some_neighbours(out, in, from, [&](WordId second, float worth) {
    for (const WordId third : in.targets.subspan(in.starts[second], in.degree(second)))
      reached[third] += worth;
  });
  for (WordId to = 0; to < out.nodes(); ++to) {
    for_some_neighbours(in, out, to,
                        [&](WordId third, float worth) { scores[to] += reached[third] * worth; });
  }
}

}  // namespace zipfvec
