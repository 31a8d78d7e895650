#include "sharing/hogwild_rows.h"

#include <algorithm>

namespace zipfvec {
namespace {

std::uintptr_t address(const float* row) { return reinterpret_cast<std::uintptr_t>(row); }

}  // namespace

HogwildRows::HogwildRows(HotRows& hot)
    : hot_(hot),
      origins_(hot.ids.empty() ? 1 : std::ranges::max(hot.ids) + 2, address(hot.table.data)),
      versions_(hot.stripes.size()),
      private_(hot.table.blank_rows(hot.ids.size())),
      start_(hot.table.blank_rows(hot.ids.size())),
      seen_(hot.table.blank_rows(hot.ids.size())) {
  for (std::size_t slot = 0; const WordId id : hot.ids)
    origins_[id] = address(private_.row(slot++)) - id * private_.stride * sizeof(float);
}

// Hot rows come too randomly for a branch.
void HogwildRows::resolve(std::span<const WordId> ids, float** rows) {
  const std::uintptr_t* const origins = origins_.data();
  const std::size_t last = origins_.size() - 1, bytes = private_.stride * sizeof(float);
  for (float** row = rows; const std::size_t id : ids) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    *row++ = reinterpret_cast<float*>(origins[std::min(id, last)] + id * bytes);
  }
  for (std::size_t at = 0; !hot_.table.slots.empty() && at < ids.size(); ++at) {
    if (rows[at] == hot_.table.MatrixView::row(ids[at])) rows[at] = hot_.table.row(ids[at]);
  }
}

template <class Change>
void HogwildRows::exchange(std::uint64_t versions_added, const Change& change) {
  for (std::size_t index = 0, slot = 0; index < versions_.size(); ++index) {
    HotRows::Stripe& stripe = hot_.stripes[index];
    const std::lock_guard lock(stripe.mutex);
    for (const std::size_t end = std::min(slot + HotRows::kRowsInStripe, hot_.ids.size());
         slot < end; ++slot) {
      change(slot, stripe.version - versions_[index]);
      std::copy_n(hot_.table.row(hot_.ids[slot]), seen_.stride, seen_.row(slot));
    }
    versions_[index] = stripe.version += versions_added;
  }
  std::copy_n(start_.data, start_.rows * start_.stride, private_.data);
}

void HogwildRows::refresh() {
  exchange(0, [&](std::size_t slot, std::uint64_t /*others*/) {
    std::copy_n(hot_.table.row(hot_.ids[slot]), start_.stride, start_.row(slot));
  });
}

void HogwildRows::publish(Combiner& combiner, double effort, std::size_t concurrent) {
  if (hot_.ids.empty()) return;
  combiner.prepare(effort);
  exchange(1, [&](std::size_t slot, std::uint64_t others) {
    const float* const copy = private_.row(slot);
    const WordId id = hot_.ids[slot];
    const std::size_t workers = std::max<std::size_t>(others + 1, concurrent);
    float* const row = hot_.table.row(id);
    combiner.merge(id, row, start_.row(slot), {&copy, 1}, workers);
    combiner.keep_difference(id, start_.row(slot), row, copy, seen_.row(slot), workers);
  });
}

}  // namespace zipfvec
