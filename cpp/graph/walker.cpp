#include "graph/walker.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/error.h"
#include "base/prefetch.h"
#include "corpus/word_index.h"

namespace zipfvec {
namespace {

double fraction(Random& random) {
  return static_cast<double>(static_cast<std::int64_t>(random.next() >> 11)) * 0x1p-53;
}

/// Of the nodes that walks meet.
double usual_degree(const Graph& graph) {
  double squares = 0;
  for (WordId node = 0; node < graph.nodes(); ++node) {
    const auto degree = static_cast<double>(graph.degree(node));
    squares += degree * degree;
  }
  return squares / static_cast<double>(graph.targets.size());
}

constexpr std::size_t kLanesAtOnce = 64;

}  // namespace

/// A walk under way. Many advance in turn, a stage at a time, so that their cache misses overlap.
/// What happens in a stage is too random for a branch, so there are few.
struct Walker::Lane {
  Random random{0};
  WordId* nodes = nullptr;
  std::uint32_t* size_place = nullptr;
  std::uint32_t size = 1, side = 0;
  WordId before = kNoWord, here = 0, next = 0;
  bool is_accepted = false;
  std::uint64_t first = 0, degree = 0, edge = 0, tries = 0;
  /// The candidate is accepted if its bias is above this.
  double height = 0;
};

Walker::Walker(Graph given, double p, double q, std::uint64_t steps)
    : graph(given), back_(1 / p), away_(1 / q), ceiling_(std::max(1.0, away_)) {
  if (!(std::min(p, q) >= 1e-9 && std::max(p, q) <= 1e9))
    throw Error("p and q must be from 1e-9 to 1e9, not ", p, " and ", q);
  weighs_all_ = !graph.weights.empty() && static_cast<double>(steps) * usual_degree(graph) <
                                              4 * static_cast<double>(graph.targets.size());
  if (weighs_all_) return;
  if (!graph.weights.empty()) fill_aliases();
  if (away_ != 1 && steps > graph.targets.size() / 4) fill_filter();
}

void Walker::fill_aliases() {
  aliases_.resize(graph.targets.size());
  AliasMaker maker;
  std::vector<double> shares;
  for (WordId node = 0; node < graph.nodes(); ++node) {
    const std::uint64_t first = graph.starts[node];
    const std::span weights = graph.weights.subspan(first, graph.degree(node));
    const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
    shares.assign(weights.begin(), weights.end());
    for (double& share : shares) share /= sum;
    totals_.push_back({sum, shares.empty() ? 0 : std::ranges::max(shares)});
    const std::span own = std::span(aliases_).subspan(first, shares.size());
    maker.fill(shares, own.data());
    for (AliasBucket& bucket : own) bucket.alias = graph.targets[first + bucket.alias];
  }
}

void Walker::fill_filter() {
  constexpr std::size_t kEdgesInWord = 6;
  filter_words_ = 1 + graph.targets.size() / kEdgesInWord;
  filter_ = Pages(filter_words_ * sizeof(std::uint64_t));
  for (WordId node = 0; node < graph.nodes(); ++node) {
    for (std::uint64_t at = graph.starts[node]; at < graph.starts[node + 1]; ++at) {
      const auto [word, bits] = filter_bits(node, graph.targets[at]);
      *word |= bits;
    }
  }
}

std::pair<std::uint64_t*, std::uint64_t> Walker::filter_bits(WordId from, WordId to) const {
  const std::uint64_t hash =
      mix((std::uint64_t{from} << 32 | to) ^ 0xA0761D6478BD642FULL, 0x9E3779B97F4A7C15ULL);
  const auto bit = [&](int shift) { return std::uint64_t{1} << (hash >> shift & 63); };
  return {filter_.as<std::uint64_t>() +
              static_cast<std::size_t>(static_cast<Uint128>(hash) * filter_words_ >> 64),
          bit(0) | bit(6) | bit(12)};
}

double Walker::bias(WordId before, WordId next) const {
  if (before == kNoWord) return 1;
  if (next == before) return back_;
  return away_ == 1 || graph.find(before, next) != Graph::kNoEdge ? 1 : away_;
}

WordId Walker::exact_draw(Lane& lane) const {
  WordId chosen = 0;
  double total = 0;
  for (std::uint64_t at = lane.first; at < lane.first + lane.degree; ++at) {
    const double chance = graph.weight(at) * bias(lane.before, graph.targets[at]);
    if (fraction(lane.random) * (total += chance) <= chance) chosen = graph.targets[at];
  }
  return chosen;
}

void Walker::propose(std::span<Lane> lanes) const {
  for (Lane& lane : lanes) {
    const Uint128 product = static_cast<Uint128>(lane.random.next()) * lane.degree;
    lane.edge = lane.first + static_cast<std::uint64_t>(product >> 64);
    lane.side = static_cast<std::uint32_t>(product >> 32);
    prefetch_line(&graph.targets[lane.edge]);
    if (!aliases_.empty()) prefetch_line(&aliases_[lane.edge]);
  }
  for (Lane& lane : lanes) {
    WordId next = graph.targets[lane.edge];
    if (!aliases_.empty()) {
      const AliasBucket bucket = aliases_[lane.edge];
      next ^= (next ^ bucket.alias) & -static_cast<WordId>(lane.side >= bucket.threshold);
    }
    lane.next = next, lane.is_accepted = true;
    prefetch_line(&graph.starts[next]);
    if (filter_words_ > 0) prefetch_line(filter_bits(lane.before, next).first);
  }
}

/// A height above the ceiling stands for the rest of the way back's bias. That room suits the
/// heaviest edge, so the real one takes only a part of it.
bool Walker::goes_back(const Lane& lane) const {
  const std::uint64_t back = graph.find(lane.here, lane.before);
  return back != Graph::kNoEdge &&
         (totals_.empty() || lane.height - ceiling_ <
                                 (back_ - ceiling_) * graph.weights[back] / totals_[lane.here].sum);
}

void Walker::judge(std::span<Lane> lanes) const {
  constexpr std::uint64_t kFewestTries = 16;
  const double surplus = std::max(back_ - ceiling_, 0.0), floor = std::min(1.0, away_);
  std::array<Lane*, kLanesAtOnce> asking, high;
  std::size_t asking_count = 0, high_count = 0;
  for (Lane& lane : lanes) {
    const double most_share = surplus == 0 ? 0
                              : totals_.empty()
                                  ? 1 / static_cast<double>(static_cast<std::int64_t>(lane.degree))
                                  : totals_[lane.here].largest_share;
    const double height = lane.height = fraction(lane.random) * (ceiling_ + surplus * most_share);
    const bool is_free = (lane.before == kNoWord) | (lane.degree == 1);
    const bool is_back = lane.next == lane.before, is_high = height >= ceiling_;
    bool may_be_near = (height >= floor) & !is_back & !is_free & !is_high;
    if (filter_words_ > 0) {
      const auto [word, bits] = filter_bits(lane.before, lane.next);
      may_be_near &= (*word & bits) == bits;
    }
    lane.is_accepted = is_free | (is_back & (height < back_)) | (!is_back & (height < away_));
    asking[asking_count] = high[high_count] = &lane;
    asking_count += may_be_near ? 1 : 0, high_count += is_high & !is_free ? 1 : 0;
  }
  ask_whether_near(std::span(asking).first(asking_count));
  for (Lane* const lane : std::span(high).first(high_count))
    lane->is_accepted = goes_back(*lane), lane->next = lane->before;
  // Where nearly everything is rejected, it is quicker to weigh every edge.
  for (Lane& lane : lanes) {
    lane.tries = (lane.tries + 1) & (static_cast<std::uint64_t>(lane.is_accepted) - 1);
    if (lane.tries < kFewestTries + lane.degree) continue;
    lane.next = exact_draw(lane), lane.is_accepted = true, lane.tries = 0;
  }
}

/// Binary searches, side by side.
void Walker::ask_whether_near(std::span<Lane* const> lanes) const {
  std::array<const WordId*, kLanesAtOnce> places;
  std::array<std::uint64_t, kLanesAtOnce> sizes;
  std::uint64_t most = 0;
  for (std::size_t at = 0; at < lanes.size(); ++at) {
    places[at] = &graph.targets[graph.starts[lanes[at]->before]];
    most = std::max(most, sizes[at] = graph.degree(lanes[at]->before));
  }
  for (; most > 1; most -= most / 2) {
    for (std::size_t at = 0; at < lanes.size(); ++at) {
      const std::uint64_t half = sizes[at] / 2;
      places[at] += half & -static_cast<std::uint64_t>(places[at][half] <= lanes[at]->next);
      sizes[at] -= half;
    }
  }
  for (std::size_t at = 0; Lane* const lane : lanes) {
    const bool is_near = *places[at++] == lane->next;
    lane->is_accepted = (is_near & (lane->height < 1)) | (!is_near & (lane->height < away_));
  }
}

[[gnu::flatten]] void Walker::walk(std::span<const Walk> walks, std::size_t length, WordId* nodes,
                                   std::uint32_t* sizes) const {
  std::array<Lane, kLanesAtOnce> lanes;
  std::size_t begun = 0, count = 0;
  const auto begin = [&](Lane& lane) {
    lane = {walks[begun].random, nodes + begun * length, sizes + begun};
    lane.here = lane.nodes[0] = walks[begun++].start;
  };
  while (count < std::min(lanes.size(), walks.size())) begin(lanes[count++]);
  while (count > 0) {
    for (std::size_t at = 0; at < count;) {
      Lane& lane = lanes[at];
      lane.first = graph.starts[lane.here], lane.degree = graph.degree(lane.here);
      if (lane.degree > 0 && lane.size < length) {
        ++at;
        continue;
      }
      *lane.size_place = lane.size;
      begun < walks.size() ? begin(lane) : void(lane = lanes[--count]);
    }
    const std::span busy = std::span(lanes).first(count);
    if (weighs_all_) {
      for (Lane& lane : busy) lane.next = exact_draw(lane), lane.is_accepted = true;
    } else {
      propose(busy);
      if (back_ != 1 || away_ != 1) judge(busy);
    }
    for (Lane& lane : busy) {
      const WordId moves = -static_cast<WordId>(lane.is_accepted);
      lane.nodes[lane.size] = lane.next;
      lane.size -= moves;
      lane.before ^= (lane.before ^ lane.here) & moves;
      lane.here ^= (lane.here ^ lane.next) & moves;
    }
  }
}

}  // namespace zipfvec
