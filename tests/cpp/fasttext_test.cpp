#include <cmath>

#include "fasttext/labeller.h"
#include "fasttext/supervised.h"
#include "fuzz.h"
#include "train/trainer.h"

namespace zipfvec::fasttext {
namespace {

Text text_of(std::string_view bytes) { return {bytes.data(), bytes.size(), 1}; }

class FileMaker {
 public:
  /// Three words, two labels and seven buckets, of which a quantised file keeps three.
  FileMaker(Loss loss, int dim, int maxn, bool is_quantised) : dim_(dim) {
    put(kMark, kNewestVersion, Header{dim, 5, 5, 1, 5, 3, loss, kSupervised, 7, 2, maxn, 100, 0});
    put(5, 3, 2, std::int64_t{20}, std::int64_t{is_quantised ? 3 : -1});
    for (const std::string_view word :
         {"</s>", "cat", "a-longer-word", "__label__x", "__label__y"}) {
      bytes.append(word);
      put('\0', std::int64_t{4}, word.starts_with("__"));
    }
    if (is_quantised) put(6, 0, 1, 2, 3, 1);
    for (const std::int64_t rows : {is_quantised ? 6 : 10, 2})
      is_quantised ? put_coded(rows) : put_plain(rows);
  }

  std::string bytes;

 private:
  template <class... Values>
  void put(const Values&... values) {
    (bytes.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
  }
  void put_floats(std::int64_t count) {
    while (count-- > 0) put(random_.symmetric());
  }
  void put_plain(std::int64_t rows) {
    put(false, rows, std::int64_t{dim_});
    put_floats(rows * dim_);
  }
  void put_coded(std::int64_t rows) {
    const int parts = (dim_ + 1) / 2;
    put(true, true, rows, std::int64_t{dim_}, static_cast<int>(rows * parts));
    for (int code = 0; code < rows * parts; ++code) put(static_cast<char>(random_.next()));
    put(dim_, parts, 2, 2 - dim_ % 2);
    put_floats(256 * dim_);
    for (int code = 0; code < rows; ++code) put(static_cast<char>(random_.next()));
    put(1, 1, 1, 1);
    put_floats(256);
  }

  int dim_;
  Random random_{3};
};

/// Most of a quantised file is centroids, so its sizes are also changed one by one.
void damage_each_byte(std::string file, const std::function<void(std::string_view)>& read) {
  for (std::size_t at = 0; at < file.size(); at += at < 300 ? 1 : 3) {
    for (const char change : {'\x01', '\x80'}) {
      file[at] ^= change;
      try {
        read(file);
      } catch (const Error&) {
      }
      file[at] ^= change;
    }
  }
}

TEST_CASE("fuzz: fastText's classifiers") {
  const std::vector texts{text_of(""), text_of("cat __label__x a-longer-word d\xF6g cat")};
  const auto read = [&](std::string_view bytes) {
    const Model model(read_contents(Source::of(bytes, "file", nullptr)), "__label__");
    const Labeller labeller(model, {});
    const std::size_t labels = model.contents.labels();
    const Matrix found(texts.size(), labels);
    labeller.probabilities(texts, found, {});
    const auto best = labeller.best(texts, {labels, -1}, {});
    for (const Choice choice : best[1])
      REQUIRE(choice.probability == doctest::Approx(found.row(1)[choice.label]));
    REQUIRE(labeller.pushes(texts[1], 0).size() <= 6);
    write_contents(model.contents, {}, [](std::string_view) {});
  };
  for (const Loss loss : {kTree, kSoftmax, kOneVsAll}) {
    fuzz(FileMaker(loss, loss == kTree ? 3 : 4, loss == kSoftmax ? 0 : 3, false).bytes, read);
    fuzz(FileMaker(loss, loss == kTree ? 4 : 1, 3, true).bytes, read);
  }
  damage_each_byte(FileMaker(kTree, 3, 3, true).bytes, read);
}

TEST_CASE("a hash's bucket is its remainder") {
  Random random(1);
  for (const std::uint32_t count : {1U, 2U, 7U, 1U << 21, 2'000'000U, 0x7FFF'FFFFU}) {
    const Buckets buckets(count, nullptr);
    for (std::uint64_t draw = 0; draw < 2000; ++draw) {
      for (const std::uint64_t hash : {draw, ~draw, random.next()})
        REQUIRE(buckets.bucket_of(hash) == hash % count);
    }
  }
}

TEST_CASE("a step of fastText's classifier descends its loss") {
  const std::vector lines{text_of("__label__a one two two"), text_of("__label__b"),
                          text_of("__label__c")};
  for (const Loss loss : {kTree, kSoftmax, kOneVsAll}) {
    RawCorpus raw({1}, {});
    add_lines(raw, lines);
    const classify::TrainingTexts texts(raw);
    const Lesson lesson(texts, {5, 5, 1, 1, 5, 2, loss, kSupervised, 50, 2, 3, 100, 0}, "__label__",
                        0, {}, {});
    Settings settings;
    settings.workers = 1;
    const Supervised method(settings, lesson);
    std::array tables{Matrix(lesson.rows(), 5), Matrix(3, 5)};
    Random random(2);
    for (const Matrix& table : tables) {
      for (std::size_t row = 0; row < table.rows; ++row)
        std::generate_n(table.row(row), 5, [&] { return 2 * random.symmetric(); });
    }
    // Through the answers, which the tests hold against fastText's own. Those of one-vs-all have
    // steps, so they are worked out here.
    const auto total_loss = [&] {
      const Labeller labeller(lesson.model(tables[0], tables[1], nullptr), {});
      const Matrix found(3, 3), mean(1, 5);
      labeller.probabilities(lines, found, {});
      double sum = 0;
      for (std::size_t text = 0; text < 3; ++text) {
        if (loss != kOneVsAll) sum -= std::log(found.row(text)[text]);
        const Model& model = labeller.model();
        Splitter splitter;
        model.mean(model.dictionary->read(lines[text], splitter).rows, mean.data);
        for (std::size_t label = 0; loss == kOneVsAll && label < 3; ++label)
          sum += std::log1p(std::exp((label == text ? -1.0 : 1.0) * model.score(label, mean.data)));
      }
      return sum;
    };
    constexpr double kRate = 1e-3;
    const Pass pass{.rates = {kRate, kRate}};
    Trainer trainer(method);
    trainer.load(std::array<TableSource, 2>{tables[0], tables[1]}, texts.corpus, pass);
    trainer.train(texts.corpus, pass, [](const Tally&) {});
    for (std::size_t table = 0; table < 2; ++table) {
      for (std::size_t row = 0; row < tables[table].rows; ++row) {
        float& value = tables[table].row(row)[row % 5];
        const float start = value;
        const double step = trainer.model().tables()[table].row(row)[row % 5] - start;
        value = start + 0.01F;
        const double above = total_loss();
        value = start - 0.01F;
        const double slope = (above - total_loss()) / 0.02;
        value = start;
        CHECK(std::abs(step / kRate + slope) < 0.01);
      }
    }
  }
}

}  // namespace
}  // namespace zipfvec::fasttext
