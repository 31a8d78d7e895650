#include <doctest.h>

#include <bit>
#include <cmath>
#include <cstdlib>

#include "base/text.h"
#include "corpus/corpus_file.h"
#include "fuzz.h"
#include "helpers.h"
#include "io/vector_reader.h"
#include "io/vector_writer.h"

namespace zipfvec {
namespace {

VectorTable parse_vectors(std::string_view bytes, const std::string& name, VectorLayout layout,
                          const ThreadPool& pool) {
  const Tap tap = [&](std::span<char> buffer) {
    const std::size_t got = bytes.copy(buffer.data(), buffer.size());
    bytes.remove_prefix(got);
    return got;
  };
  return read_vectors(tap, name, layout, pool);
}

TEST_CASE("decimals are read as strtod reads them") {
  Random random(3);
  for (int run = 0; run < 20'000; ++run) {
    std::string text = std::to_string(random.next() >> random.below(64));
    text.insert(random.below(text.size() + 1), 1, '.');
    if (run % 3 == 0) text += concat('e', static_cast<int>(random.below(70)) - 35);
    if (run % 2 == 0) text.insert(0, 1, '-');
    if (parse_number<double>(text) != std::strtod(text.c_str(), nullptr)) FAIL(text);
  }
  for (const char* text : {"", "-", ".", "1e", "1e+-2", "0x10", " 1", "1,5", "1e999", "++1"})
    CHECK_FALSE(parse_number<double>(text));
}

std::string written(MatrixView vectors, VectorFormat format) {
  std::string text;
  const Sink sink = [&](std::string_view bytes) { text += bytes; };
  write_vector_header(vectors.rows, vectors.columns, sink);
  write_vector_rows(
      [](std::size_t row) { return std::string_view("abcdefghij").substr(row % 9, 2); }, vectors,
      format, {2}, sink);
  return text;
}

TEST_CASE("text numbers equal printf's, and exact text reads back exactly") {
  Random random(1);
  const Matrix vectors(1, 5000);
  std::string expected = "1 5000\nab ";
  for (float& value : std::span(vectors.data, vectors.columns)) {
    value =
        std::ldexp(std::round(random.symmetric() * 4096), static_cast<int>(random.below(70)) - 40);
    expected += std::to_string(value) + " ";
  }
  CHECK(written(vectors, VectorFormat::text) == expected + "\n");
  const std::string exact = written(vectors, VectorFormat::exact_text);
  CHECK(std::equal(vectors.data, vectors.data + 5000,
                   parse_vectors(exact, "file", {}, {}).values.as<float>()));
}

TEST_CASE("fuzz: vector files") {
  const Matrix vectors(4, 3);
  for (std::size_t row = 0; row < 4; ++row)
    std::fill_n(vectors.row(row), 3, 0.37F * static_cast<float>(row));
  for (const bool binary : {false, true}) {
    const std::string file = written(vectors, binary ? VectorFormat::binary : VectorFormat::text);
    for (const bool has_header : {true, binary}) {
      fuzz(has_header ? file : file.substr(4), [&](std::string_view bytes) {
        const VectorTable table = parse_vectors(bytes, "file", {binary, has_header}, {});
        REQUIRE(std::ranges::all_of(
            std::span(table.values.as<float>(), table.keys.size() * table.columns),
            [](float value) { return std::isfinite(value); }));
      });
    }
  }
}

TEST_CASE("fuzz: vocabulary files") {
  fuzz("</s> 4\nthe 5000000000\ncat 7\n", [](std::string_view bytes) {
    const Vocabulary vocabulary = parse_vocabulary(bytes, "file", 1);
    REQUIRE(std::ranges::is_sorted(vocabulary.counts, std::greater{}));
  });
}

TEST_CASE("fuzz: saved corpora") {
  const Encoded text = encode_text("the cat sat\nthe dog sat down\n");
  std::string file;
  save_corpus(text.vocabulary, text.corpus, 1, {}, {"keys", "[7, 8]"},
              [&](std::string_view bytes) { file += bytes; });
  const ScratchFolder folder;
  fuzz(file, [&](std::string_view bytes) {
    SavedCorpus saved = load_corpus(File::open(folder.write("corpus", bytes)), {});
    REQUIRE(Encoded{std::move(saved.vocabulary), saved.corpus}.ids() == text.ids());
  });
}

}  // namespace
}  // namespace zipfvec
