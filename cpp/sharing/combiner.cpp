#include "sharing/combiner.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace zipfvec {
namespace {

float share_of_sum(float x, float workers) {
  if (workers * x < 0.2F) return 1 / (1 + (workers - 1) * x / 2);  // The same to first order.
  return std::expm1(-workers * x) / (workers * std::expm1(-x));
}

Table parts_of(const Plan& plan, const Model& model, std::size_t table) {
  const std::optional<std::size_t> parts = plan.table_with(Role::kPart);
  return parts && plan.uses[table].role == Role::kInput ? model[*parts] : Table{};
}

}  // namespace

Combiner::Combiner(const Plan& plan, const Model& model, std::size_t table, float share_of_bound)
    : kernels_(plan.kernels),
      merge_(model[table].kernels->merge),
      activity_(plan.uses[table].activity),
      typical_partners_(plan.uses[plan.uses[table].partner].typical),
      partner_(model[plan.uses[table].partner]),
      ngrams_(parts_of(plan, model, plan.uses[table].partner)),
      subwords_(plan.subwords),
      partners_(typical_partners_.size(), partner_.columns),
      part_(1, partner_.columns),
      axis_(1, model[table].columns),
      gain_(plan.uses[table].gain),
      known_curvature_(plan.uses[table].known_curvature),
      share_of_bound_(share_of_bound) {}

void Combiner::gather_partners() {
  for (std::size_t index = 0; const WordId word : typical_partners_) {
    const std::span sum(partners_.row(index++), partners_.stride);
    ngrams_.rows == 0 ? partner_.read(word, sum.data())
                      : subwords_.compose(word, partner_, ngrams_, sum, part_.data);
  }
}

Curvature Combiner::measure_partners() {
  const auto dot = [&](const float* row, const float* query) {
    float product = 0, square = 0;
    kernels_.project({row, 1, axis_.columns, 0, query, &product, &square});
    return product;
  };
  const std::span axis(axis_.data, axis_.columns);
  std::ranges::fill(axis, 0);
  gather_partners();
  for (std::size_t index = 0; index < partners_.rows; ++index)
    std::transform(axis.begin(), axis.end(), partners_.row(index), axis.begin(), std::plus{});
  const float length = std::sqrt(dot(axis.data(), axis.data()));
  for (float& value : axis) value = length > 0 ? value / length : 0;

  // Across the axis, the root mean square of random pairs' products bounds every eigenvalue.
  Curvature sums{};
  const std::size_t count = typical_partners_.size();
  for (std::size_t index = 0; index < count; ++index) {
    const float* const row = partners_.row(index);
    const float* const other = partners_.row((index * 27 + 11) % count);
    const float along = dot(row, axis.data());
    const float across = dot(row, other) - along * dot(other, axis.data());
    sums.along += along * along;
    sums.across += across * across;
  }
  const float across = std::sqrt(sums.across / static_cast<float>(count));
  return {std::max(sums.along / static_cast<float>(count), across), across};
}

void Combiner::prepare(double effort, std::optional<Curvature> foreseen) {
  if (known_curvature_) {
    pull_.along = pull_.across = static_cast<float>(effort) * *known_curvature_;
    return;
  }
  if (partner_.rows == 0 || activity_.empty()) return;
  const Curvature squares = measure_partners();
  const Curvature curvature = foreseen.value_or(
      Curvature{gain_.along * squares.along, gain_.across * squares.across * share_of_bound_});
  pull_ = {static_cast<float>(effort) * curvature.along,
           static_cast<float>(effort) * curvature.across};
}

Curvature Combiner::shares(std::size_t id, std::size_t workers, float efforts) const {
  const auto count = static_cast<float>(workers);
  const float updates = efforts * activity_[id];
  return {share_of_sum(pull_.along * updates, count), share_of_sum(pull_.across * updates, count)};
}

void Combiner::add_changes(float* row, const float* start, std::span<const float* const> copies,
                           Curvature weights) const {
  merge_({row, start, copies.data(), static_cast<int>(copies.size()),
          static_cast<int>(axis_.columns), weights.across, axis_.data, weights.along});
}

void Combiner::merge(std::size_t id, float* row, const float* start,
                     std::span<const float* const> copies, std::size_t workers,
                     float efforts) const {
  add_changes(row, start, copies, shares(id, workers, efforts));
}

void Combiner::add_late(std::size_t id, float* row, const float* correction, const float* zeros,
                        float efforts) const {
  const auto left = [&](float pull, float worn) {
    const float x = pull * efforts * activity_[id];
    return 1 - worn * x / (1 + x);
  };
  add_changes(
      row, zeros, {&correction, 1},
      {left(pull_.along, damping::kMostWornAlong), left(pull_.across, damping::kMostWornAcross)});
}

void Combiner::keep_difference(std::size_t id, float* start, const float* merged, const float* copy,
                               const float* earlier, std::size_t workers) const {
  const auto [along, across] = shares(id, workers);
  // The merged row moved by `workers` times the share times the copies' mean change.
  const auto count = static_cast<float>(workers);
  const auto less_mean = [&](float share) { return 1 - (1 - share) / (share * count); };
  const float fading = 0.5F / count;  // Or errors in that mean would add up.
  add_changes(start, start, {&copy, 1}, {1 - along, 1 - across});
  add_changes(start, earlier, {&merged, 1}, {less_mean(along), less_mean(across)});
  add_changes(start, start, {&merged, 1}, {fading, fading});
}

}  // namespace zipfvec
