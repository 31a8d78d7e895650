#include "sharing/exchange.h"

#include <doctest.h>

#include <deque>
#include <numeric>

#include "training.h"

namespace zipfvec {
namespace {

/// Ranks in one process, with messages passed by hand.
struct Cluster {
  Cluster(std::size_t size, std::size_t rounds, int threads) {
    static const Encoded text = encode_text(random_text(8000, 300, 1));
    for (std::size_t rank = 0; rank < size; ++rank) {
      Trainee& trainee =
          trainees.emplace_back(text, Settings{.vector_size = 20, .hs = 1, .workers = 1});
      exchanges.emplace_back(replicas.emplace_back(trainee.method.plan, trainee.model), rank, size,
                             rounds, ThreadPool{threads});
    }
  }

  /// With no effort, changes are summed undamped. Returns the cells that the ranks sent.
  std::size_t exchange(
      bool is_last, const std::function<void()>& meanwhile = [] {}) {
    std::vector<std::vector<Cell>> received(exchanges.size());
    std::size_t sent = 0;
    for (Exchange& sender : exchanges) {
      const std::vector<std::size_t> sizes = sender.pack(0, 1, is_last);
      const Cell* next = sender.message().data();
      for (std::size_t rank = 0; rank < sizes.size(); next += sizes[rank++])
        received[rank].insert(received[rank].end(), next, next + sizes[rank]);
      sent += sender.message().size();
    }
    meanwhile();
    std::vector<Cell> results;
    for (std::size_t rank = 0; rank < exchanges.size(); ++rank) {
      exchanges[rank].combine(received[rank]);
      std::ranges::copy(exchanges[rank].result(), std::back_inserter(results));
    }
    for (Exchange& exchange : exchanges) exchange.apply(results, 0);
    return sent;
  }

  float* output(std::size_t rank, std::size_t row) {
    return trainees[rank].model[kOutputs].row(row);
  }

  std::deque<Trainee> trainees;
  std::deque<Replica> replicas;
  std::deque<Exchange> exchanges;
};

TEST_CASE("exchanged ranks end alike, with the sum of their changes, on any number of threads") {
  std::vector<std::vector<float>> ends;
  for (const int threads : {1, 3}) {
    Cluster cluster(3, 48, threads);
    std::vector<float> expected = cluster.trainees[0].weights();
    Random random(1);
    const auto nudge = [&] {
      for (Trainee& trainee : cluster.trainees) {
        std::size_t first = 0;
        for (const Table& table : trainee.model) {
          for (std::size_t n = 0; n < table.rows; ++n) {
            const std::size_t at = random.below(table.rows) * table.stride + random.below(20);
            const float change = random.symmetric();
            table.data[at] += change;
            expected[first + at] += change;
          }
          first += table.rows * table.stride;
        }
      }
    };
    for (int round = 0; round < 6; ++round) cluster.exchange(false, nudge);
    cluster.exchange(true);
    const std::vector<float>& end = ends.emplace_back(cluster.trainees[0].weights());
    for (const Trainee& trainee : cluster.trainees) CHECK((trainee.weights() == end));
    float worst = 0;
    for (std::size_t at = 0; at < end.size(); ++at)
      worst = std::max(worst, std::abs(end[at] - expected[at]));
    CHECK(worst < 0.05);
  }
  CHECK((ends[0] == ends[1]));
}

TEST_CASE("what an exchange rounds away goes out with a later change") {
  Cluster cluster(2, 1, 1);
  for (int round = 0; round < 1000; ++round) {
    // The sender rounds its small number to nothing, and the owner the other rank's.
    cluster.output(0, 0)[0] += round % 2 == 0 ? 1 : -1;
    cluster.output(0, 0)[1] += 0.001F;
    cluster.output(1, 0)[2] += 0.001F;
    cluster.exchange(false);
  }
  CHECK(cluster.output(1, 0)[1] == doctest::Approx(1).epsilon(0.02));
  CHECK(cluster.output(0, 0)[2] == doctest::Approx(1).epsilon(0.02));
}

TEST_CASE("an exchange holds back a slight change until the last round") {
  Cluster cluster(2, 1, 1);
  const std::size_t nothing = cluster.exchange(false);
  cluster.output(0, 5)[0] = 1;
  CHECK(cluster.exchange(false) == nothing + 1 + padded_width(20) / sizeof(Cell));
  cluster.output(0, 5)[1] = 0.001F;
  CHECK(cluster.exchange(false) == nothing);
  cluster.exchange(true);
  CHECK(cluster.output(1, 5)[1] == doctest::Approx(0.001).scale(0).epsilon(0.02));
}

TEST_CASE("an exchange passes on a NaN, and refuses a message of the wrong length") {
  Cluster cluster(2, 1, 1);
  cluster.output(0, 5)[3] = NAN;
  cluster.exchange(false);
  CHECK(std::isnan(cluster.output(1, 5)[3]));
  for (const std::size_t size : {0, 3, 10'000})
    CHECK_THROWS(cluster.exchanges[0].combine(std::vector<Cell>(size)));
}

TEST_CASE("every row is in one parcel, and busier rows are due more often") {
  std::vector<std::uint64_t> counts(100'000);
  for (std::size_t word = 0; word < counts.size(); ++word) counts[word] = 10'000'000 / (word + 1);
  const Plan plan = word2vec_plan({.sample = 0}, counts, std::vector<double>(counts.size(), 1));
  std::vector<int> places(counts.size()), times(counts.size());
  for (const Parcel& parcel : make_parcels(plan, 256)) {
    if (parcel.table != kInputs) continue;
    for (const WordId row : parcel.rows) {
      ++places[row];
      for (std::size_t tick = 0; tick < 256; ++tick) times[row] += parcel.is_due(tick, tick + 1);
    }
  }
  CHECK(std::ranges::count(places, 1) == std::ssize(counts));
  CHECK(std::ranges::is_sorted(times, std::greater{}));
  CHECK(times.front() == 256);
  CHECK(times.back() == 8);
}

}  // namespace
}  // namespace zipfvec
