#include "sharing/parcels.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace zipfvec {
namespace {

/// A row goes out in every round if it has one of this many parts of its table's updates.
constexpr double kRowsInRound = 20'000;
/// The rarest rows go out at least this often in an epoch.
constexpr std::size_t kFewestExchanges = 8;

}  // namespace

std::vector<Parcel> make_parcels(const Plan& plan, std::size_t rounds) {
  const std::size_t longest = std::bit_floor(std::max<std::size_t>(rounds / kFewestExchanges, 1));
  std::vector<Parcel> parcels;
  for (std::size_t table = 0; table < plan.uses.size(); ++table) {
    const std::vector<float>& activity = plan.uses[table].activity;
    const double enough = std::reduce(activity.begin(), activity.end(), 0.0) / kRowsInRound;
    // For each period, the parcel that is being filled, and how many came before it.
    std::vector<std::pair<std::size_t, std::size_t>> open(std::bit_width(longest));
    for (WordId row = 0; row < plan.shapes[table].rows; ++row) {
      std::size_t level = 0, period = 1;
      for (; period < longest && static_cast<double>(period) * activity[row] < enough; period *= 2)
        ++level;
      auto& [index, made] = open[level];
      if (made == 0 || parcels[index].rows.size() == Parcel::kMostRows) {
        index = parcels.size();
        parcels.push_back({table, {}, period, made++ % period});
      }
      parcels[index].rows.push_back(row);
    }
  }
  return parcels;
}

}  // namespace zipfvec
