#include "classify/output_layer.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "kernels/dispatch.h"

namespace zipfvec::classify {

OutputLayer::OutputLayer(std::span<const float> offsets, std::size_t columns, bool has_vectors)
    : kernels_(chosen_kernels()),
      offsets_(offsets.begin(), offsets.end()),
      transposed_(has_vectors ? columns : 0, labels()) {
  if (labels() == 0 || (!this->has_vectors() && columns != labels()))
    throw Error("the rows do not match the labels");
}

OutputLayer::OutputLayer(std::span<const float> offsets, std::size_t columns, MatrixView vectors)
    : OutputLayer(offsets, columns, vectors.rows * vectors.columns > 0) {
  if (!has_vectors()) return;
  if (vectors.rows != labels() || vectors.columns != columns)
    throw Error("the labels' vectors do not match the rows");
  std::vector<float*> rows(labels());
  for (std::size_t label = 0; label < labels(); ++label) rows[label] = vectors.row(label);
  load(rows);
}

void OutputLayer::load(std::span<float* const> vectors) {
  constexpr std::size_t kBlock = padded_width(1);
  for (std::size_t first = 0; first < vectors.size(); first += kBlock) {
    const std::span block = vectors.subspan(first, std::min(kBlock, vectors.size() - first));
    for (std::size_t column = 0; column < transposed_.rows; ++column) {
      std::ranges::transform(block, transposed_.row(column) + first,
                             [=](const float* vector) { return vector[column]; });
    }
  }
}

void OutputLayer::score(MatrixView sums, MatrixView scores) const {
  for (std::size_t text = 0; text < sums.rows; ++text) {
    has_vectors() ? std::copy(offsets_.begin(), offsets_.end(), scores.row(text))
                  : std::transform(offsets_.begin(), offsets_.end(), sums.row(text),
                                   scores.row(text), std::plus{});
  }
  if (!has_vectors()) return;
  kernels_.multiply({sums.data, sums.stride, 1, transposed_.data, transposed_.stride, scores.data,
                     scores.stride, sums.rows, labels(), transposed_.rows, 1, 1});
}

BagAdder::BagAdder(MatrixView rows) : kernels_(chosen_kernels()), rows_(rows) {}

void BagAdder::add_up(Bag bag, float* sum) {
  addresses_.resize(bag.rows.size());
  std::ranges::transform(bag.rows, addresses_.begin(), [&](WordId row) { return rows_.row(row); });
  kernels_.sum_rows({addresses_.data(), bag.weights.data(), addresses_.size(), rows_.columns}, sum);
}

MatrixView Scorer::scores() {
  layer_.score(sums_.slice(0, count_), scores_);
  return scores_.slice(0, std::exchange(count_, 0));
}

}  // namespace zipfvec::classify
