#include <doctest.h>

#include <queue>
#include <set>

#include "base/machine.h"
#include "helpers.h"
#include "train/trainer.h"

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
    const HuffmanTree tree(counts);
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

Outcome train(
    const Encoded& text, const Options& options, std::uint64_t parts = 1,
    const Report& report = [](const Tally&) {}) {
  const std::size_t words = text.vocabulary.size();
  const Matrix all(3 * words, static_cast<std::size_t>(options.size));
  const Model model{all.slice(0, words),
                    all.slice(words, options.noise_count() > 0 ? words : 0),
                    all.slice(2 * words, options.hs != 0 ? words : 0),
                    {}};
  randomize(model.input, 0, 0.05, 1, {});
  const Plan plan(options, text.vocabulary.counts, std::vector<double>(words, 1));
  Outcome outcome;
  for (std::uint64_t part = 0; part < parts; ++part)
    outcome.tally +=
        train_pass(plan, text.corpus, model, {1, {0.025, 0}, part, part + 1, parts}, report);
  outcome.weights.assign(all.data, all.row(all.rows));
  return outcome;
}

TEST_CASE("each word and each pair is trained once in an epoch") {
  std::string lines;
  for (int line = 0; line < 1000; ++line) lines += "a b c d e\n";
  const Encoded text = encode_text(lines);
  for (const std::int64_t cbow : {0, 1}) {
    for (const std::int64_t threads : {1, 8}) {
      const Options options{.size = 7,
                            .window = 2,
                            .sample = 0,
                            .hs = 1,
                            .negative = 40,
                            .cbow = cbow,
                            .shrink_windows = 0,
                            .threads = threads,
                            .deterministic = 1};
      const Tally tally = train(text, options, 3).tally;
      CHECK(tally.kept_words == 5000);
      CHECK(tally.examples == (cbow != 0 ? 5000 : 14'000));
    }
  }
}

TEST_CASE("deterministic rounds give the same bytes on any number of threads") {
  const Encoded text = encode_text(random_text(8000, 300, 2));
  for (const std::int64_t cbow : {0, 1}) {
    for (const Options& objective :
         {Options{}, Options{.hs = 1, .negative = 0}, Options{.nce = 3}}) {
      Options options = objective;
      options.size = 9, options.cbow = cbow, options.deterministic = 1, options.shards = 6,
      options.threads = 1;
      const Outcome alone = train(text, options);
      for (options.threads = 2; options.threads <= 8; options.threads += 3) {
        const Outcome together = train(text, options);
        CHECK((together.weights == alone.weights));
        CHECK(together.tally.loss == alone.tally.loss);
      }
    }
  }
}

TEST_CASE("Hogwild threads train every word") {
  const Encoded text = encode_text(random_text(8000, 300, 3));
  CHECK(train(text, {.size = 20, .hs = 1, .threads = 4}).tally.words == 8000);
}

TEST_CASE("a worker's exception reaches the caller, and releases a barrier") {
  Barrier barrier(3);
  const auto task = [&](const Seat& seat) {
    if (seat.index == 1) throw Error("planted");
    barrier.wait(seat);
  };
  CHECK_THROWS_WITH(Crew{3}.run(task), "planted");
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
