#include "sharing/combiner.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace zipfvec {
namespace {

constexpr float kAxisCurvature = 5;

float share_of_sum(float x, float workers) {
  if (workers * x < 0.2F) return 1 / (1 + (workers - 1) * x / 2);  // The same to first order.
  return std::expm1(-workers * x) / (workers * std::expm1(-x));
}

}  // namespace

Combiner::Combiner(const Plan& plan, const Model& model, std::size_t table, float curvature)
    : kernels_(plan.kernels),
      activity_(plan.uses[table].activity),
      typical_partners_(plan.uses[plan.uses[table].partner].typical),
      partner_(model[plan.uses[table].partner]),
      axis_(1, model[table].columns),
      curvature_(curvature) {}

void Combiner::prepare(double effort) {
  effort_ = static_cast<float>(effort);
  if (partner_.rows == 0 || activity_.empty()) return;
  const std::span axis(axis_.data, axis_.columns);
  std::ranges::fill(axis, 0);
  for (const WordId word : typical_partners_)
    std::transform(axis.begin(), axis.end(), partner_.row(word), axis.begin(), std::plus{});
  const float length = std::sqrt(std::inner_product(axis.begin(), axis.end(), axis.begin(), 0.0F));
  for (float& value : axis) value = length > 0 ? value / length : 0;
}

void Combiner::merge(std::size_t id, float* row, const float* start,
                     std::span<const float* const> copies, std::size_t workers) const {
  const float updates = activity_[id] * effort_;
  const auto count = static_cast<float>(workers);
  kernels_.merge({row, start, copies.data(), static_cast<int>(copies.size()),
                  static_cast<int>(axis_.columns), share_of_sum(curvature_ * updates, count),
                  axis_.data, share_of_sum(kAxisCurvature * updates, count)});
}

}  // namespace zipfvec
