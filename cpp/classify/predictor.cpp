#include "classify/predictor.h"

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

/// What one thread works with. It remembers the features of the words that it has met.
class Predictor::Desk {
 public:
  explicit Desk(const Predictor& owner)
      : words(owner.features_),
        weigher(owner.features_),
        scorer(owner.rows_, owner.layer_),
        alphabet_(owner.alphabet_) {}

  Bag weigh(Text text) {
    constexpr std::size_t kMostBytes = std::size_t{1} << 25;
    if (spellings_.bytes() + words.bytes() > kMostBytes) {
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

  Words words;
  Weigher weigher;
  Scorer scorer;
  std::vector<WordId> ids;  ///< Of the last text's words.

 private:
  const Alphabet& alphabet_;
  WordIndex spellings_;
};

Predictor::Predictor(const Alphabet& alphabet, const Features& features, MatrixView rows,
                     MatrixView vectors, std::span<const float> offsets, Calibration calibration)
    : alphabet_(alphabet),
      features_(features),
      rows_(rows),
      vectors_(vectors),
      layer_(offsets, rows.columns, vectors),
      calibration_(std::move(calibration)) {
  if (rows.rows != features.rows) throw Error("the rows do not match the features");
  if (calibration_.shares.size() != labels()) throw Error("the shares do not match the labels");
}

Predictor::~Predictor() = default;

// Nobody waits for the lock, since a forked process may have inherited it locked.
std::unique_ptr<Predictor::Desk> Predictor::take_desk() const {
  if (const std::unique_lock lock(mutex_, std::try_to_lock); lock && !free_desks_.empty()) {
    std::unique_ptr<Desk> desk = std::move(free_desks_.back());
    free_desks_.pop_back();
    return desk;
  }
  return std::make_unique<Desk>(*this);
}

void Predictor::give_back(std::unique_ptr<Desk> desk) const {
  if (const std::unique_lock lock(mutex_, std::try_to_lock); lock)
    free_desks_.push_back(std::move(desk));
}

void Predictor::answer(std::span<const Text> texts, MatrixView found) const {
  std::unique_ptr<Desk> desk = take_desk();
  for (std::size_t first = 0; first < texts.size(); first += Scorer::kMostTexts) {
    std::array<bool, Scorer::kMostTexts> is_known{};
    for (std::size_t at = 0; at < std::min(is_known.size(), texts.size() - first); ++at) {
      const Bag bag = desk->weigh(texts[first + at]);
      is_known[at] = !bag.rows.empty();
      desk->scorer.add(bag);
    }
    const MatrixView scores = desk->scorer.scores();
    for (std::size_t at = 0; at < scores.rows; ++at) {
      is_known[at] ? calibration_.apply({scores.row(at), labels()}, found.row(first + at))
                   : void(std::ranges::copy(calibration_.shares, found.row(first + at)));
    }
  }
  give_back(std::move(desk));
}

void Predictor::probabilities(std::span<const Text> texts, MatrixView found,
                              const ThreadPool& pool) const {
  constexpr std::size_t kWorkInTask = 1 << 17;  // About a character's for each unit.
  std::vector<std::size_t> starts{0};
  for (std::size_t at = 0, work = 0; at < texts.size(); ++at) {
    work += texts[at].length + labels() / 8 + 8;
    if (work < kWorkInTask && at + 1 < texts.size()) continue;
    starts.push_back(at + 1);
    work = 0;
  }
  if (starts.size() <= 2) return answer(texts, found);
  pool.for_each(starts.size() - 1, [&](std::size_t task, const PoolThread&) {
    const std::size_t first = starts[task], count = starts[task + 1] - first;
    answer(texts.subspan(first, count), found.slice(first, count));
  });
}

std::vector<Push> Predictor::pushes(Text text, std::size_t label) const {
  if (label >= labels()) throw Error("there is no label ", label);
  std::unique_ptr<Desk> desk = take_desk();
  std::vector<Push> pushes;
  const Bag bag = desk->weigh(text);
  alphabet_.split(text, [&](std::span<const Token> tokens) {
    for (const Token& token : tokens)
      pushes.push_back({token.start, token.end, desk->ids[pushes.size()], 0});
  });
  const auto score_of = [&](std::size_t row) {
    const float* const first = rows_.row(row);
    if (!layer_.has_vectors()) return first[label];
    return std::inner_product(first, first + rows_.columns, vectors_.row(label), 0.0F);
  };
  const auto word_at = [&](std::size_t at) { return desk->words[desk->ids[at]]; };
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
    direction[row] = score_of(row) * desk->weigher.meaning_scale();
  for (std::size_t at = 0; at < pushes.size(); ++at) {
    if (const Feature meaning = word_at(at).meaning; meaning.is_known()) {
      pushes[at].amount += std::inner_product(direction.begin(), direction.end(),
                                              features_.meanings.row(meaning.row()), 0.0F);
    }
  }
  give_back(std::move(desk));
  return pushes;
}

}  // namespace zipfvec::classify
