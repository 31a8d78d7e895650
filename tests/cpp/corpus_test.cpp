#include <doctest.h>

#include <utility>

#include <map>

#include "corpus/tokenizer.h"
#include "helpers.h"

namespace zipfvec {
namespace {

TEST_CASE("the tokenizer agrees with a byte-by-byte reading") {
  Random random(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::string text;
    for (auto left = random.below(200); left > 0; --left) {
      text.push_back(random.below(3) == 0 ? kSpaces[random.below(kSpaces.size())]
                                          : static_cast<char>(random.below(256)));
    }
    std::vector<std::string> expected, found;
    std::string token;
    for (std::size_t at = 0; at <= text.size(); ++at) {
      if (at < text.size() && kSpaces.find(text[at]) == std::string_view::npos) {
        token.push_back(text[at]);
        continue;
      }
      if (!token.empty()) expected.push_back(std::exchange(token, ""));
      if (text[at] == '\n' || (text[at] == '\r' && text[at + 1] != '\n'))
        expected.emplace_back("\n");
    }
    const std::string padded = text + std::string(kTextPadding, '\n');
    tokenize(
        {padded.data(), text.size()}, [&](std::string_view word) { found.emplace_back(word); },
        [&] { found.emplace_back("\n"); });
    CHECK(found == expected);
  }
}

TEST_CASE("counts and ids are exact, whatever the threads and the memory budget") {
  const std::string text = random_text(150'000, 30'000, 2);
  std::map<std::string, std::uint64_t> counts;
  std::istringstream tokens(text);
  for (std::string token; tokens >> token;) ++counts[token];
  std::erase_if(counts, [](const auto& entry) { return entry.second < 3; });

  const Encoded plain = encode_text(text, 3, 1);
  std::map<std::string, std::uint64_t> found;
  for (std::size_t id = 0; id < plain.vocabulary.size(); ++id)
    found[std::string(plain.vocabulary.words.word(id))] = plain.vocabulary.counts[id];
  CHECK((found == counts));
  CHECK(plain.corpus.totals().tokens == 150'000);
  CHECK(plain.corpus.spilled_bytes() == 0);

  const ScratchFolder folder;
  const Encoded spilled = encode_text(text, 3, 5, {200'000, folder.path});
  CHECK(spilled.corpus.spilled_bytes() > 400'000);
  CHECK((spilled.ids() == plain.ids()));
  CHECK(std::filesystem::is_empty(folder.path));
}

TEST_CASE("chunks partition the corpus") {
  for (const std::string& text : {random_text(5000, 50, 3), std::string("a b")}) {
    const Encoded encoded = encode_text(text);
    for (const std::size_t length : {1, 2, 7, 512, 100'000}) {
      std::vector<WordId> joined, buffer;
      for (std::uint64_t index = 0; index < encoded.corpus.chunk_count(length); ++index) {
        for (const WordId id : encoded.corpus.read_chunk(index, length, buffer))
          joined.push_back(id);
      }
      CHECK((joined == encoded.ids()));
    }
  }
}

TEST_CASE("byte ranges that partition a file partition its tokens") {
  const ScratchFolder folder;
  const std::string text = "\xEF\xBB\xBF" + random_text(300, 40, 4);
  const File file = File::open(folder.write("text", text));
  for (const std::uint64_t shares : {1, 3, 50, 5000}) {
    RawCorpus raw({1}, {});
    TextReader reader(raw);
    for (std::uint64_t share = 0; share < shares; ++share)
      reader.add_range(file, text.size() * share / shares, text.size() * (share + 1) / shares);
    reader.flush();
    const Vocabulary vocabulary = raw.count(1), whole = encode_text(text).vocabulary;
    CHECK(vocabulary.counts == whole.counts);
    CHECK(vocabulary.line_ends == whole.line_ends);
  }
}

}  // namespace
}  // namespace zipfvec
