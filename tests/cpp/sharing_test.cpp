#include <doctest.h>

#include <map>
#include <set>

#include "sharing/claims.h"
#include "sharing/hogwild_rows.h"
#include "training.h"

namespace zipfvec {
namespace {

/// A model whose output rows have a mean along the first axis, and spread across it.
struct Aligned : Trainee {
  explicit Aligned(const Encoded& text, float spread = 0)
      : Trainee(text, {.vector_size = 2, .sample = 0, .init_range = 0}) {
    for (std::size_t row = 0; row < model[kOutputs].rows; ++row) {
      model[kOutputs].row(row)[0] = 2;
      model[kOutputs].row(row)[1] = row % 2 == 0 ? spread : -spread;
    }
  }
};

const Encoded& sample_text() {
  static const Encoded text = encode_text(random_text(8000, 300, 1));
  return text;
}

TEST_CASE("combined copies go from their sum to their mean, soonest along the partners' axis") {
  const Aligned trainee(sample_text(), 0.5F);
  Combiner combiner(trainee.method.plan, trainee.model, kInputs);
  const Matrix copy(1, 2), zero(1, 2);
  std::fill_n(copy.data, 2, 1);
  const std::vector<const float*> copies(4, copy.data);
  const auto combined = [&](double effort) {
    const Matrix row(1, 2);
    combiner.prepare(effort);
    combiner.merge(0, row.data, zero.data, copies, copies.size());
    return std::pair(row.data[0], row.data[1]);
  };
  CHECK(combined(0) == std::pair(4.0F, 4.0F));
  CHECK(combined(1e9).first == doctest::Approx(1));
  CHECK(combined(1e9).second == doctest::Approx(1));
  const auto [along, across] = combined(1);
  CHECK(1 < along);
  CHECK(along < across);
  CHECK(across < 4);
}

TEST_CASE("copies are summed in a direction that their partners do not have") {
  const Aligned trainee(sample_text());
  Combiner combiner(trainee.method.plan, trainee.model, kInputs);
  const Matrix copy(1, 2), row(1, 2), zero(1, 2);
  std::fill_n(copy.data, 2, 1);
  combiner.prepare(1e3);
  combiner.merge(0, row.data, zero.data, std::vector<const float*>(4, copy.data), 4);
  CHECK(row.data[0] == doctest::Approx(1));
  CHECK(row.data[1] == doctest::Approx(4).epsilon(0.01));
}

TEST_CASE("threads that publish at once lose no change") {
  const Aligned trainee(sample_text());
  const std::vector<WordId> ids{0, 1, 2, 3, 4, 5, 6, 7};
  HotRows hot(trainee.model[kInputs], ids);
  ThreadPool{4}.run([&](const PoolThread& /*thread*/) {
    Combiner combiner(trainee.method.plan, trainee.model, kInputs);
    HogwildRows view(hot);
    view.refresh();
    std::array<float*, 8> rows{};
    view.resolve(ids, rows.data());
    for (int turn = 0; turn < 500; ++turn) {
      for (float* row : rows) row[1] += 1;
      view.publish(combiner, 0, 4);
    }
  });
  for (const WordId id : ids) CHECK(hot.table.row(id)[1] == 2000);
}

TEST_CASE("a row is contested if two shards claim it, or it is reserved") {
  constexpr std::size_t kRows = 500, kThreads = 3;
  const std::vector<WordId> reserved{7, 499};
  Claims claims(kRows, kThreads, reserved);
  Random random(1);
  for (int round = 0; round < 4; ++round) {
    std::map<WordId, std::set<std::size_t>> claimants;
    for (std::size_t shard = 0; shard < 5; ++shard) {
      std::vector<WordId> ids(100);
      for (WordId& id : ids) claimants[id = random.below(kRows)].insert(shard);
      claims.add(shard % kThreads, ids);
      claims.end_shard(shard % kThreads);
    }
    for (std::size_t thread = 0; thread < kThreads; ++thread) claims.settle(thread);
    for (WordId id = 0; id < kRows; ++id)
      CHECK(claims.is_contested(id) == (claimants[id].size() > 1 || id == 7 || id == 499));
  }
}

TEST_CASE("hot rows stay private until they are published, and then no change is lost") {
  const Aligned trainee(sample_text());
  const Table shared = trainee.model[kInputs];
  const std::vector<WordId> hot{5, 2}, ids{5, 3, 2, 9};
  Combiner combiner(trainee.method.plan, trainee.model, kInputs);
  HotRows hot_rows(shared, hot);
  HogwildRows first(hot_rows), second(hot_rows);
  std::array<float*, 4> rows{};
  for (HogwildRows* view : {&first, &second}) {
    view->refresh();
    view->resolve(ids, rows.data());
    for (float* row : rows) row[1] += 1;
  }
  const auto values = [&] {
    std::vector<float> found;
    for (const WordId id : ids) found.push_back(shared.row(id)[1]);
    return found;
  };
  CHECK(values() == std::vector<float>{0, 2, 0, 2});
  first.publish(combiner, 0, 2);
  CHECK(values() == std::vector<float>{1, 2, 1, 2});
  second.publish(combiner, 0, 2);
  CHECK(values() == std::vector<float>{2, 2, 2, 2});
  CHECK(rows[0][1] == 2);
}

TEST_CASE("a damped copy keeps its difference from the others, and none that they share") {
  const Aligned trainee(sample_text());
  const Table shared = trainee.model[kInputs];
  Combiner combiner(trainee.method.plan, trainee.model, kInputs);
  combiner.prepare(1, Curvature{1e6, 1e6});  // So that the merge takes the mean.
  const auto next_start = [&](float own, float other) {
    Matrix rows(5, shared.columns);  // The start, two copies, and the row before and after.
    rows.row(1)[0] = own;
    rows.row(2)[0] = other;
    const std::array<const float*, 2> copies{rows.row(1), rows.row(2)};
    combiner.merge(0, rows.row(4), rows.row(3), copies, 2);
    combiner.keep_difference(0, rows.row(0), rows.row(4), rows.row(1), rows.row(3), 2);
    return rows.row(0)[0] - rows.row(4)[0];
  };
  CHECK(next_start(3, 1) == doctest::Approx(0.375));
  CHECK(next_start(1, 3) == doctest::Approx(-0.375));
  CHECK(next_start(2, 2) == doctest::Approx(0));
}

}  // namespace
}  // namespace zipfvec
