#include "classify/calibrated.h"

#include <cmath>
#include <numeric>
#include <unordered_map>

#include "base/error.h"
#include "corpus/word_index.h"

namespace zipfvec::classify {

void Calibration::apply(std::span<const float> scores, float* probabilities) const {
  constexpr float kLeastExponent = -80;  // Subnormal numbers are slow.
  const auto logit = [this](float score) {
    const float low = std::min(score - kKnee, 0.0F), high = std::max(score, 0.0F);
    return curve[0] * low + curve[1] * (score - low - high) + curve[2] * high + curve[3];
  };
  const std::span found(probabilities, scores.size());
  std::ranges::transform(scores, probabilities, logit);
  const float top = is_exclusive ? std::ranges::max(found) : 0;
  for (float& value : found) {
    const float exponent = std::max(value - top, kLeastExponent);
    value = is_exclusive ? std::exp(exponent) : 1 / (1 + std::exp(-exponent));
  }
  if (!is_exclusive) return;
  const auto scale = static_cast<float>(1 / std::reduce(found.begin(), found.end(), 0.0));
  for (float& probability : found) probability *= scale;
}

/// It remembers the features of the words that it has met.
class CalibratedLabeller::Finder final : public RowFinder {
 public:
  explicit Finder(const CalibratedLabeller& owner)
      : words(owner.features_),
        weigher(owner.features_),
        alphabet_(owner.alphabet_),
        adder_(owner.rows_) {}

  Bag weigh(Text text) {
    if (spellings_.bytes() + words.bytes() > kMostCachedBytes) {
      spellings_ = {};
      words.clear();
    }
    ids.clear();
    alphabet_.split(text, [&](std::span<const Token> tokens) {
      const auto key_at = [&](std::size_t at) { return WordKey::padded(tokens[at].text()); };
      spellings_.in_batches(tokens.size(), key_at, [&](const WordKey& word) {
        if (ids.emplace_back(spellings_.intern(word)) == words.size()) words.add(word.text);
      });
    });
    return weigher.weigh(words, ids);
  }

  std::size_t add_up(Text text, float* sum) override {
    const Bag bag = weigh(text);
    adder_.add_up(bag, sum);
    return bag.rows.size();
  }

  Words words;
  Weigher weigher;
  std::vector<WordId> ids;  ///< Of the last text's words.

 private:
  const Alphabet& alphabet_;
  WordIndex spellings_;
  BagAdder adder_;
};

CalibratedLabeller::CalibratedLabeller(const Alphabet& alphabet, const Features& features,
                                       MatrixView rows, MatrixView vectors,
                                       std::span<const float> offsets, Calibration calibration)
    : alphabet_(alphabet),
      features_(features),
      rows_(rows),
      vectors_(vectors),
      calibration_(std::move(calibration)),
      predictor_({offsets, rows.columns, vectors},
                 [this] { return std::make_unique<Finder>(*this); }) {
  if (rows.rows != features.rows) throw Error("the rows do not match the features");
  if (calibration_.shares.size() != labels()) throw Error("the shares do not match the labels");
}

void CalibratedLabeller::probabilities(std::span<const Text> texts, MatrixView found,
                                       const ThreadPool& pool) const {
  predictor_.score(texts, pool, [&](const Scored& text) {
    text.rows > 0 ? calibration_.apply(text.scores, found.row(text.number))
                  : void(std::ranges::copy(calibration_.shares, found.row(text.number)));
  });
}

std::vector<Push> CalibratedLabeller::pushes(Text text, std::size_t label) const {
  if (label >= labels()) throw Error("there is no label ", label);
  std::vector<Push> found;
  predictor_.with_finder(
      [&](RowFinder& finder) { found = pushes(static_cast<Finder&>(finder), text, label); });
  return found;
}

std::vector<Push> CalibratedLabeller::pushes(Finder& finder, Text text, std::size_t label) const {
  std::vector<Push> pushes;
  const Bag bag = finder.weigh(text);
  alphabet_.split(text, [&](std::span<const Token> tokens) {
    for (const Token& token : tokens)
      pushes.push_back({token.start, token.end, finder.ids[pushes.size()], 0});
  });
  const auto score_of = [&](std::size_t row) {
    const float* const first = rows_.row(row);
    if (!predictor_.layer().has_vectors()) return first[label];
    return std::inner_product(first, first + rows_.columns, vectors_.row(label), 0.0F);
  };
  const auto word_at = [&](std::size_t at) { return finder.words[finder.ids[at]]; };
  const auto for_features = [&](const auto& use) {
    for (std::size_t at = 0; at < pushes.size(); ++at) {
      use(word_at(at).own, Places{at, at + 1});
      for (const Feature run : word_at(at).runs) use(run, Places{at, at + 1});
    }
    for_phrases(
        pushes.size(), [&](std::size_t at) { return word_at(at).link; },
        [&](FeatureKey key, Places places) { use(features_.index.find(key), places); });
  };

  // A feature's part of the score goes in equal shares to its places, and then to their words.
  std::unordered_map<WordId, float> shares;
  for_features([&](Feature feature, Places) { shares[feature.row()] += feature.is_known(); });
  for (std::size_t at = 0; const WordId row : bag.rows)
    shares[row] = bag.weights[at++] * score_of(row) / std::max(shares[row], 1.0F);
  for_features([&](Feature feature, Places places) {
    const std::size_t words = (places.end - places.first + places.step - 1) / places.step;
    for (std::size_t at = places.first; feature.is_known() && at < places.end; at += places.step)
      pushes[at].amount += shares[feature.row()] / static_cast<float>(words);
  });

  std::vector<float> direction(features_.meanings.columns);
  for (std::size_t row = 0; row < direction.size(); ++row)
    direction[row] = score_of(row) * finder.weigher.meaning_scale();
  for (std::size_t at = 0; at < pushes.size(); ++at) {
    if (const Feature meaning = word_at(at).meaning; meaning.is_known()) {
      pushes[at].amount += std::inner_product(direction.begin(), direction.end(),
                                              features_.meanings.row(meaning.row()), 0.0F);
    }
  }
  return pushes;
}

}  // namespace zipfvec::classify
