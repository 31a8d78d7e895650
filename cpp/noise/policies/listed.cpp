#include <cmath>
#include <memory>

#include "base/error.h"
#include "base/os/file.h"
#include "base/text.h"
#include "io/word_table.h"
#include "noise/policy.h"

namespace zipfvec {

NoisePolicy listed_noise(std::string_view text, const std::string& path) {
  const auto index = std::make_shared<WordIndex>();
  std::vector<double> weights;
  read_word_table(text, path, [&](std::string_view word, std::string_view number) {
    const auto weight = parse_number<double>(number);
    if (!weight || !std::isfinite(*weight) || *weight < 0) {
      throw Error("the weight ", quote(number), " is not a finite number of 0 or more");
    }
    if (index->intern(WordKey(word)) != weights.size())
      throw Error("the word ", quote(word), " is listed twice");
    weights.push_back(*weight);
  });
  return [path, index, weights](const WordCounts& words) {
    Noise noise;
    bool any = false;
    for (std::size_t id = 0; id < words.size(); ++id) {
      const WordId row = index->find(WordKey(words.words.word(id)));
      any |= noise.weights.emplace_back(row != kNoWord ? weights[row] : 0) > 0;
    }
    if (!any) throw Error(path, " gives no word of the vocabulary a weight above 0");
    return noise;
  };
}

namespace {

const NoiseSpec kFile("file:PATH", [](std::string_view path) {
  return listed_noise(read_whole(path), std::string(path));
});

}  // namespace
}  // namespace zipfvec
