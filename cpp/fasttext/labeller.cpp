#include "fasttext/labeller.h"

#include <cmath>
#include <numeric>

#include "base/error.h"
#include "base/os/machine.h"
#include "fasttext/finder.h"

namespace zipfvec::fasttext {
namespace {

using classify::OutputLayer;
using classify::Scored;

/// Beyond this many numbers, quantised rows stay so, and are decoded at each use.
constexpr std::size_t kMostDecoded = std::size_t{1} << 25;

const Model& require_classifier(const Model& model) {
  if (!model.contents.is_classifier()) throw Error("Model needs to be supervised for prediction!");
  return model;
}

bool stays_coded(const Contents& contents, std::size_t columns) {
  const std::size_t numbers = contents.inputs.rows * columns;
  return contents.quantised && numbers > std::max(kMostDecoded, contents.quantised->size());
}

bool suits_folding(const Contents& contents) {
  return 2 * contents.labels() <= contents.inputs.columns &&
         !stays_coded(contents, contents.labels());
}

OutputLayer layer_of(MatrixView outputs) {
  return {std::vector<float>(outputs.rows), outputs.columns, outputs};
}

OutputLayer no_layer(std::size_t columns) { return {std::vector<float>(columns), columns, false}; }

StoredMatrix folded(const StoredMatrix& inputs, MatrixView outputs, const ThreadPool& pool) {
  const std::size_t labels = outputs.rows, columns = inputs.columns;
  require_memory(4.0 * static_cast<double>(inputs.rows * labels), "the model's rows");
  const auto pages = std::make_shared<Pages>(inputs.rows * labels * sizeof(float));
  const MatrixView all{pages->as<float>(), inputs.rows, labels, labels};
  const OutputLayer layer = layer_of(outputs);
  const std::size_t in_block = 1 + (1 << 14) / columns;
  pool.for_ranges(all.rows, 64 * in_block, [&](std::size_t begin, std::size_t end) {
    std::vector<float> numbers(in_block * columns);
    const Matrix scores(in_block, labels);
    for (std::size_t first = begin; first < end; first += in_block) {
      const MatrixView block{numbers.data(), std::min(in_block, end - first), columns, columns};
      inputs.read(first, block);
      layer.score(block, scores);
      for (std::size_t row = 0; row < block.rows; ++row)
        std::copy_n(scores.row(row), labels, all.row(first + row));
    }
  });
  return StoredMatrix::of(all, pages);
}

}  // namespace

Labeller::Labeller(const Model& given, const ThreadPool& pool)
    : is_folded_(suits_folding(require_classifier(given).contents)),
      model_(is_folded_ || stays_coded(given.contents, given.contents.inputs.columns)
                 ? given
                 : given.held(pool)),
      outputs_(model_.contents.outputs.in_memory(pool)),
      rows_(is_folded_ ? folded(model_.contents.inputs, outputs_.held, pool)
                       : model_.contents.inputs),
      link_(link_of(model_, is_folded_ ? MatrixView{} : outputs_.held)),
      predictor_(is_folded_ || model_.contents.header.loss == kTree ? no_layer(rows_.columns)
                                                                    : layer_of(outputs_.held),
                 mean_finders(model_, rows_)) {}

void Labeller::score(std::span<const Text> texts, const ThreadPool& pool,
                     const classify::Predictor::Use& use) const {
  predictor_.score(texts, pool, [&](const Scored& scored) {
    bool is_finite = true;
    for (const float score : scored.scores) is_finite &= std::isfinite(score);
    if (!is_finite) throw_not_finite();
    use(scored);
  });
}

void Labeller::probabilities(std::span<const Text> texts, MatrixView found,
                             const ThreadPool& pool) const {
  const std::span counts = model_.contents.label_counts();
  score(texts, pool, [&](const Scored& scored) {
    float* const row = found.row(scored.number);
    if (scored.rows > 0) return link_->probabilities(texts[scored.number], scored, row);
    const double total = std::max(std::accumulate(counts.begin(), counts.end(), 0.0), 1.0);
    std::ranges::transform(counts, row, [&](double count) { return count / total; });
  });
}

std::vector<std::vector<Choice>> Labeller::best(std::span<const Text> texts, Wanted wanted,
                                                const ThreadPool& pool) const {
  if (wanted.most == 0) throw Error("k needs to be 1 or higher!");
  std::vector<std::vector<Choice>> found(texts.size());
  score(texts, pool, [&](const Scored& scored) {
    if (scored.rows > 0) found[scored.number] = link_->best(texts[scored.number], scored, wanted);
  });
  return found;
}

std::vector<std::pair<std::string, float>> Labeller::pushes(Text text, WordId label) const {
  if (label >= model_.contents.labels()) throw Error("there is no label ", label);
  const std::vector<float> voices = link_->voices(label);
  std::vector<float> direction = is_folded_ ? voices : std::vector<float>(rows_.columns);
  for (std::size_t row = 0; !is_folded_ && row < voices.size(); ++row) {
    for (std::size_t at = 0; at < direction.size(); ++at)
      direction[at] += voices[row] * outputs_.held.row(row)[at];
  }
  std::vector<std::pair<std::string, float>> words;
  std::vector<float> numbers(rows_.columns);
  std::size_t count = 0;
  const auto push = [&](WordId row, std::size_t first, std::size_t last) {
    rows_.read(row, {numbers.data(), 1, numbers.size(), numbers.size()});
    const float amount =
        std::inner_product(numbers.begin(), numbers.end(), direction.begin(), 0.0F);
    for (std::size_t at = first; at <= last; ++at)
      words[at].second += amount / static_cast<float>(last - first + 1);
    ++count;
  };

  const Dictionary& dictionary = *model_.dictionary;
  std::vector<std::uint32_t> hashes;
  std::string scratch;
  Splitter().split(text, dictionary.entries(), [&](std::span<const WordKey> tokens) {
    for (const WordKey& token : tokens) {
      const WordId id = dictionary.entries().find(token);
      if (dictionary.is_label(token.text, id)) continue;
      const std::size_t at = words.size();
      words.emplace_back(token.text, 0);
      hashes.push_back(hash_of(token.text));
      dictionary.for_word_rows(token.text, id, scratch, [&](WordId row) { push(row, at, at); });
    }
  });
  dictionary.for_phrase_rows(hashes, push);
  for (auto& word : words) word.second /= static_cast<float>(std::max<std::size_t>(count, 1));
  return words;
}

}  // namespace zipfvec::fasttext
