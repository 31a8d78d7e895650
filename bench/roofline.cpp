// One core's limits, the work that each scheme needs, and the trainer's share of the limit.
// Usage: zipfvec-roofline TEXT

#include <chrono>
#include <iomanip>
#include <iostream>

#include "corpus/text_reader.h"
#include "kernels/dispatch.h"
#include "noise/policy.h"
#include "train/trainer.h"
#include "train/word2vec.h"

namespace zipfvec {
namespace {

constexpr std::size_t kColumns = 100;
constexpr int kNegatives = 10;

template <class Work>
double best_seconds(const Work& work) {
  double best = 1e9;
  for (int run = 0; run < 3; ++run) {
    const auto start = std::chrono::steady_clock::now();
    work();
    best = std::min(
        best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

/// From a matrix product that fits the cache, which keeps the multiply-add units full. 16-bit rows
/// have this limit too: an instruction takes twice the numbers, but multiplying and adding are two.
double peak_flops() {
  constexpr std::size_t kRows = 192, kWidth = 32, kDepth = 256, kRepeats = 5000;
  const Matrix a(1, kDepth), b(kDepth, kWidth), c(kRows, kWidth);
  const Product product{a.data,   0,     1,      b.data, b.stride, c.data,
                        c.stride, kRows, kWidth, kDepth, 0,        1};
  const Kernels& kernels = chosen_kernels();
  return 2.0 * kRows * kWidth * kDepth * kRepeats / best_seconds([&] {
           for (std::size_t repeat = 0; repeat < kRepeats; ++repeat) kernels.multiply(product);
         });
}

/// Rows drawn as noise is, each fetched well ahead, read and written.
double peak_rows(const Plan& plan, MatrixView matrix) {
  constexpr std::size_t kAhead = 8;
  Random random(1);
  std::vector<float*> rows(4'000'000);
  std::vector<WordId> words(rows.size());
  plan.noise.table.draw(random, words);
  std::ranges::transform(words, rows.begin(), [&](WordId word) { return matrix.row(word); });
  return static_cast<double>(rows.size()) / best_seconds([&] {
           for (std::size_t index = 0; index + kAhead < rows.size(); ++index) {
             for (std::size_t at = 0; at < matrix.stride; at += padded_width(1)) {
               __builtin_prefetch(rows[index + kAhead] + at);
               rows[index][at] += 1;
             }
           }
         });
}

void report(const Vocabulary& vocabulary, const Corpus& corpus, bool cbow, double flops) {
  const Settings settings{.vector_size = kColumns,
                          .sample = 1e-4,
                          .negative = kNegatives,
                          .cbow = cbow ? 1 : 0,
                          .workers = 1};
  const Word2Vec method(
      word2vec_plan(settings, vocabulary.counts, parse_noise("power:0.75")(vocabulary).weights));
  const Plan& plan = method.plan;
  Trainer trainer(method);
  const std::vector<TableSource> sources(plan.shapes.begin(), plan.shapes.end());
  trainer.load(sources, corpus, {0, {settings.first_rate(), 0}});
  const Table inputs = trainer.model().tables()[kInputs];
  const double row_rate = peak_rows(plan, inputs.blank_rows(inputs.rows));
  Tally tally;
  const double seconds = best_seconds([&] {
    tally = trainer.train(corpus, {0, {settings.first_rate(), 0}}, [](const Tally&) {});
  });
  // Each pair is three products of a row. CBOW also sums and updates about window + 1 rows. Each
  // centre word brings in two rows, and each step its noise.
  const auto examples = static_cast<double>(tally.examples);
  const double work =
      examples * kColumns *
      (6.0 * (kNegatives + 1) + (cbow ? 2.0 * static_cast<double>(settings.window + 1) : 0));
  const double rows =
      2 * static_cast<double>(tally.kept_words) + examples * kNegatives / kMaxExamples;
  std::cout << (cbow ? "CBOW" : "Skip-gram") << ": " << work / 1e9 << " GFLOP (" << work / flops
            << " s), " << rows / 1e6 << "M rows at " << row_rate / 1e6 << "M/s (" << rows / row_rate
            << " s); trained in " << seconds << " s, "
            << 100 * std::max(work / flops, rows / row_rate) / seconds << "% of the limit\n";
}

}  // namespace
}  // namespace zipfvec

int main(int argc, char** argv) {
  using namespace zipfvec;
  if (argc != 2) {
    std::cerr << "Usage: zipfvec-roofline TEXT\n";
    return 2;
  }
  RawCorpus raw({}, {});
  File file = File::open(argv[1]);
  TextReader reader(raw);
  reader.add_file(file);
  reader.flush();
  const Vocabulary vocabulary = raw.count(10);
  const Corpus corpus = raw.encode(vocabulary.words);
  const double flops = peak_flops();
  std::cout << std::setprecision(3) << "Kernel " << chosen_kernels().name << ": " << flops / 1e9
            << " GFLOP/s\n";
  for (const bool cbow : {false, true}) report(vocabulary, corpus, cbow, flops);
}
