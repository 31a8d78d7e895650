#include <cmath>
#include <memory>

#include "base/error.h"
#include "base/os/file.h"
#include "base/text.h"
#include "io/word_table.h"
#include "noise/policy.h"

namespace zipfvec {
namespace {

// Weights from `word weight` lines. A word that is not listed is never drawn.
NoisePolicy listed(std::string_view argument) {
  const std::string path(argument);
  const auto index = std::make_shared<WordIndex>();
  std::vector<double> weights;
  read_word_table(read_whole(path), path, [&](std::string_view word, std::string_view number) {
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

const NoiseSpec kFile("file:PATH", listed);

}  // namespace
}  // namespace zipfvec
