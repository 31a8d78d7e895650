#include "corpus/sessions.h"

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

#include "base/error.h"
#include "corpus/corpus.h"

namespace zipfvec {

std::vector<WordId> order_sessions(const Events& events, double pause, std::span<WordId> ids) {
  const std::size_t rows = events.items.size();
  if (ids.size() >= kSentenceEnd) throw Error("a log may have up to 2,000,000,000 rows");
  if (events.groups.size() != rows || ids.size() < rows) throw Error("the columns do not match");

  // A counting sort puts each group's row numbers where its items will stand.
  std::vector<WordId> next(ids.size() - rows);
  for (const WordId group : events.groups) ++next.at(group);
  for (WordId start = 0; WordId & place : next) start += std::exchange(place, start) + 1;
  for (WordId row = 0; row < rows; ++row) ids[next[events.groups[row]]++] = row;

  const auto moment = [&](WordId row) {
    const auto at = [row](std::span<const double> column) {
      return row < column.size() ? column[row] : 0.0;
    };
    return std::tuple(at(events.times), at(events.remainders), row);
  };
  const auto is_pause = [&](WordId later, WordId earlier) {
    return std::get<0>(moment(later)) - std::get<0>(moment(earlier)) > pause;
  };
  std::vector<WordId> last_visits;
  for (std::size_t start = 0; const std::size_t end : next) {
    const std::span session = ids.subspan(start, end - start);
    if (!std::ranges::is_sorted(session, {}, moment)) std::ranges::sort(session, {}, moment);
    const auto first = std::adjacent_find(session.rbegin(), session.rend(), is_pause);
    last_visits.push_back(static_cast<WordId>(first - session.rbegin()) +
                          (first != session.rend() ? 1 : 0));
    ids[end] = kSentenceEnd;
    start = end + 1;
  }
  for (WordId& id : ids) id = id == kSentenceEnd ? id : events.items[id];
  return last_visits;
}

}  // namespace zipfvec
