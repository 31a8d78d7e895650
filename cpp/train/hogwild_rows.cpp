#include "train/hogwild_rows.h"

#include <algorithm>
#include <array>

namespace zipfvec {

HogwildRows::HogwildRows(MatrixView shared, std::size_t private_rows)
    : shared_(shared),
      private_(std::min(private_rows, shared.rows), shared.columns),
      start_(private_.rows, shared.columns) {
  refresh();
}

void HogwildRows::resolve(std::span<const WordId> ids, float** rows) {
  const std::array homes{shared_.data, private_.data};
  const std::size_t private_rows = private_.rows, stride = shared_.stride;
  for (const WordId id : ids) *rows++ = homes[id < private_rows ? 1 : 0] + id * stride;
}

void HogwildRows::refresh() {
  std::copy_n(shared_.data, private_.rows * shared_.stride, start_.data);
  std::copy_n(start_.data, private_.rows * shared_.stride, private_.data);
}

void HogwildRows::publish(const Combiner& combiner, std::size_t workers) {
  for (std::size_t id = 0; id < private_.rows; ++id) {
    const float* const copy = private_.row(id);
    combiner.merge(id, shared_.row(id), start_.row(id), {&copy, 1}, workers);
  }
  refresh();
}

}  // namespace zipfvec
