#include <doctest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "base/matrix.h"
#include "base/random.h"
#include "kernels/dispatch.h"

namespace zipfvec {
namespace sixteen_lanes {
extern const Kernels kKernels;
}
namespace {

using Table = std::vector<std::vector<double>>;

std::vector<const Kernels*> all_kernels() {
  auto kernels = available_kernels();
#ifndef ZIPFVEC_WITHOUT_SIXTEEN_LANES
  kernels.push_back(&sixteen_lanes::kKernels);
#endif
  return kernels;
}

Matrix random_matrix(std::size_t rows, std::size_t columns, Random& random, float range = 1) {
  Matrix matrix(rows, columns);
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column)
      matrix.row(row)[column] = range * random.symmetric();
  }
  return matrix;
}

Table table_of(const Matrix& matrix) {
  Table table;
  for (std::size_t row = 0; row < matrix.rows; ++row)
    table.emplace_back(matrix.row(row), matrix.row(row) + matrix.columns);
  return table;
}

/// Over the padding too, which must stay zero.
double largest_error(const Matrix& matrix, const Table& expected) {
  double largest = 0;
  for (std::size_t row = 0; row < matrix.rows; ++row) {
    for (std::size_t column = 0; column < matrix.stride; ++column) {
      const double error =
          std::abs(matrix.row(row)[column] - (column < matrix.columns ? expected[row][column] : 0));
      if (!(error <= largest)) largest = error;
    }
  }
  return largest;
}

/// A step over twelve input rows and twelve output rows of one matrix, so that rows repeat.
struct Problem {
  static constexpr float kRate = 0.1F, kUnit = 0x1p-12F;
  Matrix weights;
  std::vector<std::vector<std::size_t>> contexts;
  std::vector<std::size_t> targets, shared;
  std::vector<float> signs, offsets, target_offsets;
  bool skip_own, sum_context;
  bool is_sequential = false, drops_hopeless = false;
  bool has_positions = false;     // In rows 24 to 33.
  bool learns_positions = false;  // Their changes go to the next ten.
  float rate = kRate;
  std::vector<float> recency;  // For ten offsets.

  Problem(std::size_t columns, Random& random, std::uint64_t most_context, float range)
      : weights(random_matrix(24, columns, random,
                              range / std::pow(static_cast<float>(columns), 0.25F))),
        contexts(1 + random.below(kMaxExamples)),
        shared(1 + random.below(kMaxShared)),
        skip_own(random.below(2) == 0),
        sum_context(random.below(3) == 0) {
    const bool has_targets = random.below(4) > 0, has_offsets = random.below(2) == 0;
    for (auto& context : contexts) {
      context.resize(1 + random.below(most_context));
      for (auto& row : context) row = random.below(12);
      if (has_targets) targets.push_back(12 + random.below(12));
      target_offsets.push_back(has_offsets ? random.symmetric() : 0);
    }
    for (auto& row : shared) row = 12 + random.below(12);
    for (int k = 0; k < kMaxShared; ++k) {
      signs.push_back(random.below(2) == 0 ? 1 : -1);
      if (has_offsets) offsets.push_back(random.symmetric());
    }
  }

  /// The loss in double precision. Adds the descent step to `next` if it is given.
  double reference(const Table& rows, Table* next = nullptr) const {
    double loss = 0;
    for (std::size_t n = 0; n < contexts.size(); ++n) {
      const auto count = static_cast<double>(contexts[n].size());
      std::vector<double> hidden(weights.columns);
      const std::size_t first_offset = 29 - n % (contexts[n].size() + 1);
      const auto weight = [&](std::size_t at, std::size_t i) {
        if (!recency.empty()) return static_cast<double>(recency[first_offset + at - 24]);
        return has_positions ? rows[first_offset + at][i] : 1;
      };
      double total = 0;
      for (std::size_t at = 0; at < contexts[n].size(); ++at)
        total += recency.empty() ? 1 : weight(at, 0);
      for (std::size_t at = 0; at < contexts[n].size(); ++at) {
        for (std::size_t i = 0; i < hidden.size(); ++i)
          hidden[i] += weight(at, i) * rows[contexts[n][at]][i] / (sum_context ? 1 : total);
      }
      const auto pair = [&](std::size_t output, double sign, double score) {
        const std::vector<double> met = (is_sequential ? *next : rows)[output];
        const double product = std::inner_product(hidden.begin(), hidden.end(), met.begin(), 0.0);
        score += product;
        loss += std::log1p(std::exp(-sign * score));
        if (drops_hopeless && std::max(sign * score, sign * product) < -6) return;
        const double gradient = rate * sign / (1 + std::exp(sign * score));
        for (std::size_t i = 0; next != nullptr && i < hidden.size(); ++i) {
          (*next)[output][i] += gradient * hidden[i];
          const double change = gradient * met[i] / (sum_context ? count : 1);
          for (std::size_t at = 0; at < contexts[n].size(); ++at) {
            (*next)[contexts[n][at]][i] += change * weight(at, i);
            if (learns_positions)
              (*next)[first_offset + at + 10][i] += change * rows[contexts[n][at]][i];
          }
        }
      };
      if (!targets.empty()) pair(targets[n], 1, target_offsets[n]);
      for (std::size_t k = 0; k < shared.size(); ++k) {
        if (!skip_own || targets.empty() || shared[k] != targets[n])
          pair(shared[k], is_sequential ? signs[k] : -1, offsets.empty() ? 0 : offsets[k]);
      }
    }
    return loss;
  }

  /// On 16-bit rows. The weights must be multiples of the unit.
  [[nodiscard]] float run_fixed(const Kernels& kernels, std::uint32_t dice) const {
    const auto columns = static_cast<int>(weights.columns);
    const Matrix floats(1, weights.columns);
    for (std::size_t row = 0; row < weights.rows; ++row) {
      std::copy_n(weights.row(row), weights.stride, floats.data);
      std::fill_n(weights.row(row), weights.stride, 0);
      kernels.int16.from_floats(floats.data, kUnit, columns, weights.row(row));
    }
    const float loss = run(kernels.int16, dice);
    for (std::size_t row = 0; row < weights.rows; ++row) {
      kernels.int16.to_floats(weights.row(row), kUnit, columns, floats.data);
      std::copy_n(floats.data, weights.stride, weights.row(row));
    }
    return loss;
  }

  [[nodiscard]] float run(const Kernels& kernels) const { return run(kernels.float32, 0); }

  [[nodiscard]] float run(const RowKernels& kernels, std::uint32_t dice) const {
    std::vector<std::vector<float*>> rows(contexts.size());
    std::vector<Example> examples;
    for (std::size_t n = 0; n < contexts.size(); ++n) {
      const auto count = static_cast<int>(contexts[n].size()),
                 gap = static_cast<int>(n) % (count + 1);
      for (const auto row : contexts[n]) rows[n].push_back(weights.row(row));
      rows[n].insert(rows[n].begin() + gap, nullptr);
      examples.push_back({rows[n].data(), count, gap,
                          targets.empty() ? nullptr : weights.row(targets[n]), target_offsets[n]});
    }
    std::vector<float*> outputs;
    for (const auto row : shared) outputs.push_back(weights.row(row));
    const Matrix hidden(kMaxExamples, weights.columns);
    std::vector<float*> offset_rows;
    for (std::size_t row = 24; has_positions && row < 44; ++row)
      offset_rows.push_back(weights.row(row));
    return kernels.step({examples.data(),
                         static_cast<int>(examples.size()),
                         outputs.data(),
                         static_cast<int>(outputs.size()),
                         is_sequential ? signs.data() : nullptr,
                         offsets.empty() ? nullptr : offsets.data(),
                         skip_own,
                         sum_context,
                         0,
                         rate,
                         static_cast<int>(weights.columns),
                         hidden.data,
                         outputs.data(),
                         1,
                         drops_hopeless ? 6.0F : 0.0F,
                         has_positions ? &offset_rows[5] : nullptr,
                         learns_positions ? &offset_rows[15] : nullptr,
                         recency.empty() ? nullptr : &recency[5],
                         0,
                         kUnit,
                         dice});
  }
};

TEST_CASE("a step matches the double-precision reference at awkward sizes") {
  for (const Kernels* kernels : all_kernels()) {
    MESSAGE("kernel ", std::string(kernels->name));
    Random random(1);
    for (const std::size_t columns : {1,  3,   7,   8,   15,  16,  17,  33,  50,  63,  75,
                                      90, 100, 105, 128, 150, 175, 192, 209, 300, 1000}) {
      for (int trial = 0; trial < 6; ++trial) {
        CAPTURE(columns);
        const Problem problem(columns, random, 5, 1.2F);
        Table expected = table_of(problem.weights);
        const double loss = problem.reference(table_of(problem.weights), &expected);
        CHECK(problem.run(*kernels) == doctest::Approx(loss).epsilon(3e-4));
        CHECK(largest_error(problem.weights, expected) < 1e-3);
      }
    }
  }
}

std::vector<const Kernels*> fixed_kernels() {
  auto kernels = available_kernels();
  std::erase_if(kernels, [](const Kernels* each) { return each->int16.step == nullptr; });
  return kernels;
}

void round_to_units(const Matrix& matrix) {
  for (float& number : std::span(matrix.data, matrix.rows * matrix.stride))
    number = std::round(number / Problem::kUnit) * Problem::kUnit;
}

// A row is updated up to 16 times in these steps, and each update is rounded.
TEST_CASE("a 16-bit step is within 32 units of the reference, with noise, recency and a tree") {
  for (const Kernels* kernels : fixed_kernels()) {
    Random random(1);
    for (const std::size_t columns : {1, 7, 16, 17, 33, 100, 128, 209, 300, 1000}) {
      for (std::uint32_t trial = 0; trial < 12; ++trial) {
        Problem problem(columns, random, 5, 1);
        problem.weights = random_matrix(12 + kMaxShared, columns, random,
                                        0.7F / std::pow(static_cast<float>(columns), 0.25F));
        problem.sum_context = false, problem.rate = 0.04F;
        if (trial % 3 == 1)
          problem.recency = {0.2F, 0.3F, 0.5F, 0.7F, 1, 1, 0.7F, 0.5F, 0.3F, 0.2F};
        if (trial % 3 == 2) {
          problem.is_sequential = true, problem.targets.clear(), problem.offsets.clear();
          std::iota(problem.shared.begin(), problem.shared.end(), 12);
        }
        round_to_units(problem.weights);
        Table expected = table_of(problem.weights);
        const double loss = problem.reference(table_of(problem.weights), &expected);
        CAPTURE(columns);
        CAPTURE(trial);
        CHECK(problem.run_fixed(*kernels, 64 * trial) == doctest::Approx(loss).epsilon(2e-3));
        CHECK(largest_error(problem.weights, expected) < 32 * Problem::kUnit);
      }
    }
  }
}

TEST_CASE("16-bit sums of changes do not wrap, however many large rows they have") {
  for (const Kernels* kernels : fixed_kernels()) {
    for (std::uint32_t trial = 0; trial < 6; ++trial) {
      Random random(trial);
      Problem problem(20, random, 1, 1);
      // Inputs are large in one column and outputs in another, so every slope is about a half.
      problem.weights = Matrix(12 + kMaxShared, 20);
      for (std::size_t row = 0; row < problem.weights.rows; ++row)
        problem.weights.row(row)[row < 12 ? 0 : 1] = 7;
      problem.contexts.assign(trial % 2 == 0 ? kMaxExamples : 1, {0});
      problem.shared.resize(trial % 2 == 0 ? 1 : kMaxShared);
      std::iota(problem.shared.begin(), problem.shared.end(), 12);
      problem.is_sequential = trial >= 4;
      problem.targets.assign(trial < 2 ? problem.contexts.size() : 0, 11 + kMaxShared);
      problem.target_offsets.assign(kMaxExamples, 0), problem.signs.assign(kMaxShared, 1);
      problem.offsets.clear(), problem.sum_context = problem.skip_own = false;
      problem.rate = 0.001F;
      Table expected = table_of(problem.weights);
      problem.reference(table_of(problem.weights), &expected);
      static_cast<void>(problem.run_fixed(*kernels, 0));
      CAPTURE(trial);
      CHECK(largest_error(problem.weights, expected) < 16 * Problem::kUnit);
    }
  }
}

TEST_CASE("a 16-bit blend of many parts is rounded once") {
  for (const Kernels* kernels : fixed_kernels()) {
    constexpr int kColumns = 70, kParts = 217;  // Which divides the largest weight.
    Random random(1);
    const Matrix numbers = random_matrix(1, kColumns, random, 100), row(1, kColumns),
                 blend(1, kColumns), start(1, kColumns);
    numbers.data[0] = -5000, numbers.data[1] = 5000;
    kernels->int16.from_floats(numbers.data, 1, kColumns, row.data);
    const std::vector<float*> parts(kParts + kPartsAhead + kPartsAhead, row.data);
    const std::vector<std::ptrdiff_t> ends{0, kParts};
    const std::vector<float> weights(kParts, 1.00001F / kParts);
    kernels->int16.blend({&parts[kPartsAhead], &ends[1], 1, kColumns, 0, blend.data, start.data},
                         weights.data());
    kernels->int16.to_floats(blend.data, 1, kColumns, row.data);
    CHECK(largest_error(row, table_of(numbers)) <= 0.5);
  }
}

TEST_CASE("16-bit changes of less than a unit add up") {
  for (const Kernels* kernels : fixed_kernels()) {
    Random random(5);
    Problem problem(20, random, 1, 1);
    problem.contexts = {{0}}, problem.targets = {12}, problem.shared = {13}, problem.rate = 2e-4F;
    round_to_units(problem.weights);
    Table expected = table_of(problem.weights);
    for (std::uint32_t step = 0; step < 3000; ++step) {
      problem.reference(Table(expected), &expected);
      static_cast<void>(problem.run_fixed(*kernels, 64 * step));
    }
    CHECK(largest_error(problem.weights, expected) < 0.03);  // Rows move by up to 0.2.
  }
}

TEST_CASE("position weights match the reference") {
  for (const Kernels* kernels : all_kernels()) {
    Random random(3);
    for (const std::size_t columns : {1, 7, 16, 100, 300}) {
      for (const bool learns : {false, true}) {
        Problem problem(columns, random, 5, 1);
        problem.weights = random_matrix(44, columns, random, 0.5F);
        problem.has_positions = true, problem.learns_positions = learns;
        if (learns) {  // These gradients are taken in turn, so no row may repeat.
          problem.contexts = {{4, 2, 7}};
          problem.targets.resize(std::min<std::size_t>(problem.targets.size(), 1));
        }
        Table expected = table_of(problem.weights);
        const double loss = problem.reference(table_of(problem.weights), &expected);
        CHECK(problem.run(*kernels) == doctest::Approx(loss).epsilon(3e-4));
        CHECK(largest_error(problem.weights, expected) < 1e-3);
      }
    }
  }
}

// At this rate, the changes of the position weights come at their true size.
TEST_CASE("a 16-bit step with position weights is within 16 units of the reference") {
  for (const Kernels* kernels : fixed_kernels()) {
    Random random(3);
    for (const std::size_t columns : {1, 7, 33, 100, 300}) {
      Problem problem(columns, random, 5, 1);
      problem.weights = random_matrix(44, columns, random, 0.5F);
      problem.has_positions = problem.learns_positions = true;
      problem.sum_context = false, problem.rate = kSlopeShare;
      problem.contexts = {{4, 2, 7}, {1}, {0, 3, 5, 6, 8}};
      problem.targets = {12, 13, 14}, problem.target_offsets = {0, 0, 0}, problem.shared = {15, 16};
      round_to_units(problem.weights);
      Table expected = table_of(problem.weights);
      const double loss = problem.reference(table_of(problem.weights), &expected);
      CHECK(problem.run_fixed(*kernels, 0) == doctest::Approx(loss).epsilon(2e-3));
      CHECK(largest_error(problem.weights, expected) < 16 * Problem::kUnit);
    }
  }
}

TEST_CASE("16-bit parts do not drift when the changes that are spread cancel") {
  for (const Kernels* kernels : fixed_kernels()) {
    constexpr int kColumns = 64, kRounds = 2000;
    const Matrix row(1, kColumns), blend(1, kColumns), start(1, kColumns), axis(1, kColumns);
    const std::vector<float*> parts(1 + kPartsAhead + kPartsAhead, row.data);
    const std::vector<std::ptrdiff_t> ends{0, 1};
    const Share share{0.3F, 0.3F};
    Random random(1);
    for (int round = 0; round < kRounds; ++round) {
      const Matrix change = random_matrix(1, kColumns, random, 20);
      for (const float unit : {1.0F, -1.0F}) {
        std::fill_n(start.data, kColumns, 0);
        kernels->int16.from_floats(change.data, unit, kColumns, blend.data);
        kernels->int16.spread({&parts[kPartsAhead], &ends[1], 1, kColumns, kColumns, blend.data,
                               start.data, static_cast<std::uint32_t>(random.next())},
                              axis.data, &share);
      }
    }
    kernels->int16.to_floats(row.data, 1, kColumns, blend.data);
    // Rounding halves up would give 250.
    CHECK(std::abs(std::reduce(blend.data, blend.data + kColumns) / kColumns) < 20);
  }
}

TEST_CASE("blends are weighted sums, and spread their changes by two shares") {
  for (const Kernels* kernels : all_kernels()) {
    for (const std::size_t columns : {1, 17, 100, 300}) {
      Random random(columns);
      const Matrix rows = random_matrix(4, columns, random), blends(2, columns), starts(2, columns),
                   axis(1, columns);
      axis.data[0] = 1;
      const std::vector<std::size_t> ids{0, 1, 2, 1, 3};
      const std::vector<std::ptrdiff_t> ends{0, 3, 5};
      const std::vector<float> weights{0.5, 0.25, 0.25, 2, -1};
      const std::vector<Share> shares{{1, 1}, {0.1F, 0.5}, {0, 0}, {0.2F, 0.3F}, {1, 0}};
      std::vector<float*> parts(ids.size() + kPartsAhead + kPartsAhead, rows.data);
      Table sums = table_of(blends), expected = table_of(rows);
      const Matrix changes = random_matrix(2, columns, random);
      for (std::size_t part = 0; part < ids.size(); ++part) {
        parts[kPartsAhead + part] = rows.row(ids[part]);
        for (std::size_t i = 0; i < columns; ++i) {
          sums[part / 3][i] += weights[part] * rows.row(ids[part])[i];
          expected[ids[part]][i] +=
              (i == 0 ? shares[part].along : shares[part].across) * changes.row(part / 3)[i];
        }
      }
      const Blend job{&parts[kPartsAhead],
                      &ends[1],
                      2,
                      static_cast<int>(columns),
                      static_cast<std::ptrdiff_t>(blends.stride),
                      blends.data,
                      starts.data};
      kernels->float32.blend(job, weights.data());
      CHECK(largest_error(blends, sums) < 1e-5);
      for (std::size_t i = 0; i < 2 * blends.stride; ++i) blends.data[i] += changes.data[i];
      kernels->float32.spread(job, axis.data, shares.data());
      CHECK(largest_error(rows, expected) < 1e-5);
    }
  }
}

TEST_CASE("a narrowed change is within half a unit, and every kernel widens it alike") {
  for (const std::size_t columns : {1, 17, 100}) {
    Random random(columns);
    const Matrix rows = random_matrix(2, columns, random);
    std::vector<std::int8_t> bytes(rows.stride);
    for (const Kernels* sender : all_kernels()) {
      CHECK(sender->narrow({rows.row(0), rows.row(0), rows.stride, 0, bytes.data()}) == 0);
      CHECK(sender->narrow({rows.row(0), rows.row(1), rows.stride, 1e6, bytes.data()}) == 0);
      const float unit = sender->narrow({rows.row(0), rows.row(1), rows.stride, 0, bytes.data()});
      CHECK(unit < 2.0 / 127);
      std::vector<Table> results;
      for (const Kernels* receiver : all_kernels()) {
        const Matrix row(1, columns);
        std::copy_n(rows.row(1), columns, row.data);
        receiver->widen(bytes.data(), unit, row.stride, row.data);
        CHECK(largest_error(row, table_of(rows)) < 0.501 * unit);
        results.push_back(table_of(row));
        CHECK((results.back() == results.front()));
      }
    }
  }
}

TEST_CASE("examples that take turns match a plain loop over them") {
  for (const Kernels* kernels : all_kernels()) {
    Random random(7);
    for (const std::size_t columns : {1, 7, 16, 33, 100, 300}) {
      for (int trial = 0; trial < 12; ++trial) {
        Problem problem(columns, random, 3, 1.2F);
        problem.weights = random_matrix(12 + kMaxShared, columns, random,
                                        2 / std::sqrt(static_cast<float>(columns)));
        problem.is_sequential = true;
        problem.targets.clear();
        problem.offsets.clear();
        std::iota(problem.shared.begin(), problem.shared.end(), 12);
        Table expected = table_of(problem.weights);
        const double loss = problem.reference(table_of(problem.weights), &expected);
        CHECK(problem.run(*kernels) == doctest::Approx(loss).epsilon(1e-3));
        CHECK(largest_error(problem.weights, expected) < 2e-3);
      }
    }
  }
}

TEST_CASE("a hopeless pair counts in the loss, and moves nothing") {
  for (const Kernels* kernels : all_kernels()) {
    Random random(8);
    for (int trial = 0; trial < 10; ++trial) {
      Problem problem(20, random, 1, 5);
      problem.drops_hopeless = true;
      Table expected = table_of(problem.weights);
      const double loss = problem.reference(table_of(problem.weights), &expected);
      CHECK(problem.run(*kernels) == doctest::Approx(loss).epsilon(1e-3));
      CHECK(largest_error(problem.weights, expected) < 5e-3);
    }
  }
}

TEST_CASE("a step descends the gradient that finite differences give") {
  for (const Kernels* kernels : all_kernels()) {
    Random random(2);
    for (int trial = 0; trial < 8; ++trial) {
      const Problem problem(5, random, 1, 1.5F);
      Table moved = table_of(problem.weights), expected = moved;
      for (std::size_t row = 0; row < moved.size(); ++row) {
        for (std::size_t i = 0; i < moved[row].size(); ++i) {
          const double start = moved[row][i], nudge = 1e-5;
          moved[row][i] = start + nudge;
          const double above = problem.reference(moved);
          moved[row][i] = start - nudge;
          expected[row][i] -= Problem::kRate * (above - problem.reference(moved)) / (2 * nudge);
          moved[row][i] = start;
        }
      }
      static_cast<void>(problem.run(*kernels));
      CHECK(largest_error(problem.weights, expected) < 1e-3);
    }
  }
}

TEST_CASE("the loss is right beyond the sigmoid table, and keeps a NaN") {
  for (const Kernels* kernels : all_kernels()) {
    Random random(3);
    const Problem problem(20, random, 1, 12);
    const double loss = problem.reference(table_of(problem.weights));
    CHECK(problem.run(*kernels) == doctest::Approx(loss).epsilon(1e-3));
    problem.weights.row(problem.contexts[0][0])[0] = NAN;
    CHECK(std::isnan(problem.run(*kernels)));
  }
}

TEST_CASE("tanh and softmax match the standard library's") {
  for (const Kernels* kernels : all_kernels()) {
    Random random(6);
    for (const float range : {0.01F, 3.0F, 500.0F}) {
      const Matrix values = random_matrix(1, 70, random, range);
      Table expected = table_of(values);
      for (double& value : expected[0]) value = std::tanh(value);
      kernels->tanh(values.data, values.stride);
      CHECK(largest_error(values, expected) < 1e-6);

      const Matrix scores = random_matrix(601, 19, random, range), totals(1, 19);
      const Matrix priors = random_matrix(1, scores.rows, random);
      const Table given = table_of(scores);
      kernels->softmax(
          {scores.data, scores.rows, scores.columns, scores.stride, priors.data, totals.data});
      for (std::size_t column = 0; column < scores.columns; ++column) {
        const auto odds = [&](std::size_t row) {
          return std::exp(given[row][column] + priors.data[row]);
        };
        double total = 0, error = 0;
        for (std::size_t row = 0; row < scores.rows; ++row) total += odds(row);
        for (std::size_t row = 0; row < scores.rows; ++row)
          error += std::abs(scores.row(row)[column] - odds(row) / total);
        CHECK(error < 1e-4);
        CHECK(totals.data[column] == doctest::Approx(std::log(total)).epsilon(1e-6));
      }
    }
  }
}

TEST_CASE("multiply matches the reference, transposed or not") {
  for (const Kernels* kernels : all_kernels()) {
    Random random(4);
    for (int trial = 0; trial < 30; ++trial) {
      const std::size_t rows = 1 + random.below(14), columns = 1 + random.below(150),
                        depth = 1 + random.below(trial < 3 ? 600 : 20);
      const bool transposed = trial % 2 == 0;
      const Matrix a =
          transposed ? random_matrix(depth, rows, random) : random_matrix(rows, depth, random);
      const Matrix b = random_matrix(depth, columns, random),
                   c = random_matrix(rows, columns, random);
      const float keep = static_cast<float>(trial % 3) / 2;
      Table expected = table_of(c);
      for (std::size_t i = 0; i < rows; ++i) {
        for (std::size_t j = 0; j < columns; ++j) {
          expected[i][j] *= keep;
          for (std::size_t k = 0; k < depth; ++k)
            expected[i][j] -= 2.0 * (transposed ? a.row(k)[i] : a.row(i)[k]) * b.row(k)[j];
        }
      }
      kernels->multiply({a.data, transposed ? 1 : a.stride, transposed ? a.stride : 1, b.data,
                         b.stride, c.data, c.stride, rows, columns, depth, keep, -2});
      CHECK(largest_error(c, expected) < 1e-4);
    }
  }
}

TEST_CASE("weighted rows are summed at any alignment, and take a change") {
  for (const Kernels* kernels : all_kernels()) {
    Random random(6);
    for (const std::size_t columns : {1, 2, 3, 7, 8, 15, 17, 77, 128, 250}) {
      const Matrix rows = random_matrix(9, columns, random),
                   change = random_matrix(1, columns, random);
      std::fill_n(change.data, columns / 2, 0);
      Table expected = table_of(rows);
      // Packed and exactly long enough, so that a sanitizer sees a read past the end.
      std::vector<float> packed(9 * columns), sum(columns), weights(40);
      std::vector<float*> in_packed, in_rows;
      std::vector<double> expected_sum(columns);
      for (std::size_t at = 0; at < weights.size(); ++at) {
        const std::size_t row = at * 5 % 9;
        weights[at] = random.symmetric();
        std::copy_n(in_rows.emplace_back(rows.row(row)), columns,
                    in_packed.emplace_back(&packed[row * columns]));
        for (std::size_t i = 0; i < columns; ++i) {
          expected_sum[i] += weights[at] * rows.row(row)[i];
          expected[row][i] += 0.5 * weights[at] * change.data[i];
        }
      }
      kernels->sum_rows({in_packed.data(), weights.data(), weights.size(), columns}, sum.data());
      for (std::size_t i = 0; i < columns; ++i) CHECK(std::abs(sum[i] - expected_sum[i]) < 1e-5);
      kernels->add_to_rows({in_rows.data(), weights.data(), weights.size(), columns}, change.data,
                           0.5F);
      CHECK(largest_error(rows, expected) < 1e-5);
    }
  }
}

TEST_CASE("rows' dot products, and their softmax") {
  for (const Kernels* kernels : all_kernels()) {
    Random random(8);
    for (const std::size_t count : {1, 2, 5, 16, 17, 70}) {
      const std::size_t columns = 1 + 7 * count % 60;
      const Matrix rows = random_matrix(count + 1, columns, random), dots(1, count);
      std::vector<float*> chosen;
      std::vector<double> expected(count);
      for (std::size_t at = 0; at < count; ++at) {
        chosen.push_back(rows.row(count - at));
        for (std::size_t i = 0; i < columns; ++i) expected[at] += chosen[at][i] * rows.data[i];
      }
      kernels->dot_rows({chosen.data(), nullptr, count, columns}, rows.data, dots.data);
      double total = 0;
      for (std::size_t at = 0; at < count; ++at) {
        CHECK(std::abs(dots.data[at] - expected[at]) < 1e-5);
        total += std::exp(expected[at]);
        dots.data[at] -= 100;  // The padding must not count.
      }
      kernels->normalise(dots.data, count);
      for (std::size_t at = 0; at < count; ++at)
        CHECK(std::abs(dots.data[at] - std::exp(expected[at]) / total) < 1e-5);
    }
  }
}

TEST_CASE("merge weighs the axis apart from the other directions") {
  for (const Kernels* kernels : all_kernels()) {
    Random random(5);
    for (const std::size_t columns : {1, 7, 100}) {
      const Matrix rows = random_matrix(3, columns, random), axis(1, columns);
      axis.data[columns - 1] = 1;
      Table expected = table_of(rows);
      for (std::size_t i = 0; i < columns; ++i) {
        expected[0][i] +=
            (i == columns - 1 ? 0.5 : 0.9) * (expected[1][i] + expected[2][i] - 2 * expected[0][i]);
      }
      const std::vector<const float*> copies{rows.row(1), rows.row(2)};
      kernels->float32.merge({rows.data, rows.data, copies.data(), 2, static_cast<int>(columns),
                              0.9F, axis.data, 0.5F});
      CHECK(largest_error(rows, expected) < 1e-5);
    }
  }
}

}  // namespace
}  // namespace zipfvec
