#include "sharing/hogwild_rows.h"

#include <algorithm>
#include <array>

namespace zipfvec {

HogwildRows::HogwildRows(MatrixView shared, std::span<const WordId> hot)
    : shared_(shared),
      hot_(hot),
      slots_(hot.empty() ? 1 : std::ranges::max(hot) + 2),
      private_(hot.size(), shared.columns),
      start_(hot.size(), shared.columns) {
  for (std::uint16_t slot = 0; const WordId id : hot) slots_[id] = ++slot;
}

void HogwildRows::resolve(std::span<const WordId> ids, float** rows) {
  const std::array homes{shared_.data, private_.data};
  const std::size_t last = slots_.size() - 1, stride = shared_.stride;
  for (const WordId id : ids) {
    // Too random for a branch.
    const std::size_t slot = slots_[std::min<std::size_t>(id, last)], is_hot = slot != 0 ? 1 : 0;
    *rows++ = homes[is_hot] + (id + is_hot * (slot - 1 - id)) * stride;
  }
}

void HogwildRows::refresh() {
  for (std::size_t slot = 0; slot < hot_.size(); ++slot)
    std::copy_n(shared_.row(hot_[slot]), shared_.stride, start_.row(slot));
  std::copy_n(start_.data, start_.rows * start_.stride, private_.data);
}

void HogwildRows::publish(const Combiner& combiner, std::size_t workers) {
  for (std::size_t slot = 0; slot < hot_.size(); ++slot) {
    const float* const copy = private_.row(slot);
    combiner.merge(hot_[slot], shared_.row(hot_[slot]), start_.row(slot), {&copy, 1}, workers);
  }
  refresh();
}

}  // namespace zipfvec
