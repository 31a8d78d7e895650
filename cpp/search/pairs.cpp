#include "search/pairs.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "base/error.h"

namespace zipfvec {
namespace {

/// One item's partners, while they are counted.
class PartnerCounts {
 public:
  PartnerCounts(std::size_t items, const PairRule& rule)
      : rule_(rule), by_gap_(rule.farthest), weights_(items) {
    for (std::size_t gap = 0; gap < by_gap_.size(); ++gap)
      by_gap_[gap] = std::pow(static_cast<float>(gap + 1), -rule.fading);
  }

  void add(std::int32_t item, float weight) {
    if (weights_[item] == 0) seen_.push_back(item);
    weights_[item] += weight;
  }

  void add_around(std::span<const std::int32_t> ids, std::ptrdiff_t place) {
    for (const std::ptrdiff_t way : {1, -1}) {
      for (std::ptrdiff_t gap = 0, at = place + way;
           gap < std::ssize(by_gap_) && at >= 0 && at < std::ssize(ids) && ids[at] >= 0;
           ++gap, at += way) {
        if (rule_.is_old.empty() || !rule_.is_old[std::max(place, at)])
          add(ids[at], by_gap_[gap] * (way > 0 ? 1 : rule_.backwards));
      }
    }
  }

  /// Writes the heaviest, and forgets all.
  void move_to(std::span<std::int32_t> partners, std::span<float> weights) {
    const auto light = std::partition(seen_.begin(), seen_.end(), [&](std::int32_t item) {
      return weights_[item] >= rule_.least;
    });
    const std::size_t kept =
        std::min(static_cast<std::size_t>(light - seen_.begin()), partners.size());
    const auto order = [&](std::int32_t item) {
      return std::pair(-weights_[item] * (rule_.scales.empty() ? 1 : rule_.scales[item]), item);
    };
    std::ranges::nth_element(seen_.begin(), seen_.begin() + static_cast<std::ptrdiff_t>(kept),
                             light, {}, order);
    std::ranges::sort(std::span(seen_).first(kept));
    for (std::size_t at = 0; at < partners.size(); ++at) {
      partners[at] = at < kept ? seen_[at] : -1;
      weights[at] = at < kept ? weights_[seen_[at]] : 0;
    }
    for (const std::int32_t item : seen_) weights_[item] = 0;
    seen_.clear();
  }

 private:
  const PairRule& rule_;
  std::vector<float> by_gap_, weights_;
  std::vector<std::int32_t> seen_;
};

}  // namespace

void add_pairs(std::span<const std::int32_t> ids, const PairTable& table, const PairRule& rule,
               const ThreadPool& pool) {
  const std::size_t items = table.partners.size() / table.width;
  if (!rule.scales.empty() && rule.scales.size() != items) throw Error("the scales do not match");
  if (!rule.is_old.empty() && rule.is_old.size() != ids.size())
    throw Error("the marks do not match");
  if (ids.size() > UINT32_MAX) throw Error("a log may have at most ", UINT32_MAX, " events");
  std::vector<std::uint32_t> starts(items + 2);
  for (const std::int32_t id : ids) {
    if (id >= std::ssize(starts) - 2) throw Error("an item is outside the model");
    if (id >= 0) ++starts[id + 2];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::uint32_t> places(starts.back());
  for (std::uint32_t place = 0; place < ids.size(); ++place) {
    if (ids[place] >= 0) places[starts[ids[place] + 1]++] = place;
  }
  pool.run([&](const PoolThread& thread) {
    PartnerCounts counts(items, rule);
    for (std::size_t item = thread.index; item < items; item += pool.threads) {
      if (starts[item] == starts[item + 1]) continue;
      thread.throw_if_cancelled();
      const std::span partners = table.partners.subspan(item * table.width, table.width);
      const std::span weights = table.weights.subspan(item * table.width, table.width);
      for (std::size_t at = 0; at < table.width; ++at) {
        if (static_cast<std::size_t>(partners[at]) < items) counts.add(partners[at], weights[at]);
      }
      for (std::size_t at = starts[item]; at < starts[item + 1]; ++at)
        counts.add_around(ids, places[at]);
      counts.move_to(partners, weights);
    }
  });
}

void mark_repeats(std::span<const std::int32_t> ids, std::span<bool> marks) {
  if (ids.empty()) return;
  std::vector<std::size_t> latest_session(std::max(std::ranges::max(ids), 0) + std::size_t{1});
  for (std::size_t at = 0, session = 1; at < ids.size(); ++at) {
    session += ids[at] < 0 ? 1 : 0;
    marks[at] = ids[at] >= 0 && std::exchange(latest_session[ids[at]], session) == session;
  }
}

}  // namespace zipfvec
