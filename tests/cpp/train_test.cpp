#include <doctest.h>

#include <numeric>
#include <queue>
#include <set>

#include "base/os/machine.h"
#include "training.h"

namespace zipfvec {
namespace {

TEST_CASE("Huffman codes are prefix-free and optimal") {
  Random random(1);
  for (int trial = 0; trial < 40; ++trial) {
    std::vector<std::uint64_t> counts(2 + random.below(60));
    for (auto& count : counts) count = 1 + random.below(std::uint64_t{1} << random.below(45));
    std::priority_queue<std::uint64_t, std::vector<std::uint64_t>, std::greater<>> heap(
        counts.begin(), counts.end());
    std::uint64_t best = 0, cost = 0;
    while (heap.size() > 1) {
      std::uint64_t sum = 0;
      for (int child = 0; child < 2; ++child, heap.pop()) sum += heap.top();
      heap.push(sum);
      best += sum;
    }
    const HuffmanTree tree(huffman_merges(counts));
    std::multiset<std::string> codes;
    for (WordId word = 0; word < counts.size(); ++word) {
      std::string code;
      for (const float sign : std::span(tree.signs(word), tree.nodes(word).size()))
        code.push_back(sign > 0 ? '0' : '1');
      cost += counts[word] * code.size();
      codes.insert(code);
      CHECK(tree.nodes(word)[0] == 0);
    }
    CHECK(cost == best);
    CHECK(std::ranges::adjacent_find(
              codes, [](const auto& a, const auto& b) { return b.starts_with(a); }) == codes.end());
  }
}

struct Outcome {
  Tally tally;
  std::vector<float> weights;
};

Outcome train(const Encoded& text, const Settings& settings, std::uint64_t parts = 1) {
  Trainee trainee(text, settings);
  const Tally tally = trainee.train(parts);
  return {tally, trainee.weights()};
}

TEST_CASE("each word and each pair is trained once in an epoch") {
  std::string lines;
  for (int line = 0; line < 20'000; ++line) lines += "a b c\n";  // No line crosses a chunk's edge.
  const Encoded text = encode_text(lines);
  for (const std::int64_t cbow : {0, 1}) {
    for (const std::int64_t threads : {1, 8}) {
      const Settings settings{.vector_size = 7,
                              .window = 2,
                              .sample = 0,
                              .hs = 1,
                              .negative = 40,
                              .cbow = cbow,
                              .shrink_windows = 0,
                              .workers = threads,
                              .deterministic = 1};
      Trainee trainee(text, settings);
      const Tally tally = trainee.train(3);
      CHECK(tally.workers == std::min<std::int64_t>(threads, 4));
      CHECK(tally.kept_words == 60'000);
      CHECK(tally.examples == (cbow != 0 ? 60'000 : 120'000));
    }
  }
}

TEST_CASE("deterministic rounds give the same bytes on any number of threads") {
  const Encoded text = encode_text(random_text(100'000, 300, 2));
  for (const std::int64_t cbow : {0, 1}) {
    for (const Settings& objective :
         {Settings{}, Settings{.hs = 1, .negative = 0}, Settings{.nce = 3},
          Settings{.position_weights = cbow, .min_n = 2, .max_n = 3, .bucket = 500}}) {
      Settings settings = objective;
      settings.vector_size = 9, settings.window = 1, settings.cbow = cbow,
      settings.deterministic = 1, settings.shards = 6, settings.workers = 1;
      const Outcome alone = train(text, settings);
      for (settings.workers = 2; settings.workers <= 8; settings.workers += 3) {
        const Outcome together = train(text, settings);
        CHECK((together.weights == alone.weights));
        CHECK(together.tally.loss == alone.tally.loss);
      }
    }
  }
}

TEST_CASE("Hogwild threads move every row about as one thread does") {
  const Encoded text = encode_text(random_text(70'000, 100, 3));
  const auto changes = [&](std::int64_t threads) {
    Trainee trainee(text, {.vector_size = 20, .sample = 0, .hs = 1, .workers = threads});
    const Trainee start(text, trainee.method.plan.settings);
    CHECK(trainee.train().words == 70'000);
    std::vector<double> lengths;
    for (std::size_t table = 0; table < start.model.size(); ++table) {
      // The tree has one node fewer than there are words.
      for (std::size_t row = 0; row + (table == kNodes ? 1 : 0) < start.model[table].rows; ++row)
        lengths.push_back(distance(trainee.model[table], start.model[table], row));
    }
    return lengths;
  };
  const std::vector<double> alone = changes(1), together = changes(4);
  CHECK(std::ranges::min(together) > 0);
  CHECK(std::reduce(together.begin(), together.end()) ==
        doctest::Approx(std::reduce(alone.begin(), alone.end())).epsilon(0.25));
}

TEST_CASE("a trainer that is kept gives what a new one does, with all rows or those it chose") {
  const Encoded text = encode_text(random_text(50'000, 300, 2));
  const Pass pass{1, {0.025, 0}};
  for (const std::int64_t shards : {1, 3}) {
    Settings settings{
        .vector_size = 9, .window = 1, .hs = 1, .min_n = 2, .max_n = 3, .bucket = 500};
    settings.workers = 2, settings.deterministic = 1, settings.shards = shards,
    settings.precision = "float32";
    Trainee kept(text, settings), renewed(text, settings);
    for (const bool is_partial : {false, true}) {
      kept.train();
      Trainer trainer(renewed.method, {}, is_partial);
      trainer.load(std::vector<TableSource>(renewed.model.begin(), renewed.model.end()),
                   text.corpus, pass);
      trainer.train(text.corpus, pass, [](const Tally&) {});
      for (std::size_t table = 0; table < renewed.model.size(); ++table)
        trainer.model().store(table, renewed.model[table], 2, true);
    }
    CHECK((kept.weights() == renewed.weights()));
  }
}

TEST_CASE("the more workers compose sub-words, the fewer words each takes, and then some rest") {
  const Encoded text = encode_text(random_text(300'000, 300, 2));
  const Trainee trainee(text,
                        {.vector_size = 2, .sample = 0, .min_n = 2, .max_n = 3, .bucket = 99});
  for (const std::size_t workers : {2, 8, 16, 64}) {
    const Cut cut = trainee.method.cut(text.corpus, workers);
    CHECK(cut.chunk_length * std::min(workers, cut.most_workers) <= 2400);
    CHECK(cut.most_workers == 16);
  }
}

TEST_CASE("a worker's exception reaches the caller, and releases a barrier") {
  Barrier barrier(3);
  const auto task = [&](const PoolThread& thread) {
    if (thread.index == 1) throw Error("planted");
    barrier.wait(thread);
  };
  CHECK_THROWS_WITH(ThreadPool{3}.run(task), "planted");
}

TEST_CASE("container quotas are read from both versions of control groups") {
  const ScratchFolder folder;
  folder.write("v2/job/cpu.max", "250000 100000\n");
  folder.write("v2/job/step/cpu.max", "max 100000\n");
  folder.write("v2/job/step/memory.max", "1000000\n");
  const Quota second = read_quota(folder.write("member2", "0::/job/step\n"), folder.path / "v2");
  CHECK(second.cores == 2.5);
  CHECK(second.bytes == 1e6);
  folder.write("v1/cpu,cpuacct/cpu.cfs_quota_us", "400000\n");
  folder.write("v1/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  const Quota first =
      read_quota(folder.write("member1", "5:memory:/x\n4:cpu,cpuacct:/x\n"), folder.path / "v1");
  CHECK(first.cores == 4);
  CHECK(!first.bytes);
}

}  // namespace
}  // namespace zipfvec
