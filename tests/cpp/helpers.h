#pragma once

#include <unistd.h>

#include <fstream>

#include "base/error.h"
#include "corpus/text_reader.h"

namespace zipfvec {

class ScratchFolder {
 public:
  ScratchFolder() { std::filesystem::create_directories(path); }
  ~ScratchFolder() { std::filesystem::remove_all(path); }

  std::filesystem::path write(const std::string& name, std::string_view bytes) const {
    std::filesystem::create_directories((path / name).parent_path());
    std::ofstream(path / name, std::ios::binary) << bytes;
    return path / name;
  }

  const std::filesystem::path path =
      std::filesystem::temp_directory_path() / concat("zipfvec-test-", getpid());
};

struct Encoded {
  Vocabulary vocabulary;
  Corpus corpus;

  [[nodiscard]] std::vector<WordId> ids() const {
    std::vector<WordId> all;
    corpus.read(0, corpus.size(), all);
    return all;
  }
};

inline Encoded encode_text(std::string_view text, std::uint64_t min_count = 1, int threads = 2,
                           const Budget& budget = {}, bool keep_blank_lines = false) {
  RawCorpus raw({threads}, budget);
  TextReader reader(raw);
  reader.add_stream(
      [&](std::span<char> buffer) {
        const std::size_t size = text.copy(buffer.data(), buffer.size());
        text.remove_prefix(size);
        return size;
      },
      "text");
  reader.flush();
  Vocabulary vocabulary = raw.count(min_count);
  Corpus corpus = raw.encode(vocabulary.words, {.keep_blank_lines = keep_blank_lines});
  return {std::move(vocabulary), std::move(corpus)};
}

/// Words of many lengths, with a long tail of rare ones, in lines of uneven length.
inline std::string random_text(std::size_t tokens, std::uint64_t words, std::uint64_t seed) {
  Random random(seed);
  std::string text;
  for (std::size_t token = 0; token < tokens; ++token) {
    const std::uint64_t word = random.below(1 + random.below(1 + random.below(words)));
    text.append(word % 19, 'w')
        .append(std::to_string(word))
        .append(random.below(25) == 0 ? "\r\n" : " ");
  }
  return text;
}

}  // namespace zipfvec
