#include "model/preset.h"

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "base/error.h"
#include "noise/zipf.h"

namespace zipfvec {

CorpusShape CorpusShape::of(std::span<const std::uint64_t> counts, std::uint64_t sentences) {
  constexpr std::ptrdiff_t kFewestWordsOfText = 100;
  CorpusShape shape{.words = total_count(counts), .zipf_exponent = 0, .zipf_r_squared = 0};
  if (sentences > 0) shape.sentence_length = shape.words / static_cast<double>(sentences);
  const auto [fewest, most] = std::ranges::minmax_element(counts);
  const auto seen = std::ranges::count_if(counts, [](std::uint64_t count) { return count > 0; });
  if (seen < kFewestWordsOfText || *most < 10 * std::max<std::uint64_t>(*fewest, 1)) return shape;
  const ZipfFit fit = fit_zipf({counts.begin(), counts.end()}, ZipfMethod::wlse1);
  shape.zipf_exponent = fit.beta;
  shape.zipf_r_squared = fit.r_squared;
  shape.top_share = static_cast<double>(*most) / shape.words;
  return shape;
}

// Walks and purchases fall outside these bounds. On them the settings for text gain nothing.
bool CorpusShape::is_text() const {
  return zipf_exponent > 0.8 && zipf_exponent < 1.4 && zipf_r_squared > 0.95 && top_share > 0.02 &&
         top_share < 0.2 && sentence_length > 5;
}

// docs/quality.md gives what these gain.
PresetChoice choose_preset(Settings settings, std::string_view preset, const Given& given,
                           const CorpusShape& corpus) {
  if (preset != "best") throw Error("unknown preset '", preset, "': the only one is best");
  std::string chosen;
  const auto choose = [&]<class Value>(const char* name, Value& field, double value) {
    if (given.contains(name)) return;
    field = static_cast<Value>(value);
    chosen += concat(chosen.empty() ? "" : ", ", name, ' ', std::setprecision(2), field);
  };
  if (corpus.is_text()) {
    // A small text needs more passes, and cannot spare as many words.
    const double smallness = std::max(CorpusShape{}.words / corpus.words, 1.0);
    // Word order pays where noise words are scored against a window's mean. On a small text it
    // pays only together with sub-words: without, it costs 4 points of German analogies.
    const bool is_large = smallness < 2;
    const bool by_position = settings.cbow != 0 && settings.cbow_mean != 0 &&
                             settings.recency == 1 && settings.noise_count() > 0 &&
                             (is_large || settings.has_subwords());
    const double epochs = settings.has_subwords() ? 4 : by_position ? 5 : 6;
    choose(
        "epochs", settings.epochs,
        std::clamp(std::round(epochs * std::pow(smallness, 0.25)), by_position ? 1.0 : 6.0, 50.0));
    choose("sample", settings.sample, std::min(3e-5 * std::pow(smallness, 1.5), 1e-3));
    choose("negative", settings.negative, by_position ? 15 : 10);
    // Skip-gram's output vectors would drown what its word vectors know of grammar and spelling.
    // It also learns spelling best from a small start.
    if (settings.cbow != 0) {
      choose("init_range", settings.init_range, 8);
      if (settings.noise_count() > 0)
        choose("add_context", settings.add_context, by_position ? 1.5 : 1);
    }
    if (by_position) {
      choose("position_weights", settings.position_weights, 1);
      choose("shrink_windows", settings.shrink_windows, 0);
      choose("alpha", settings.alpha, 0.08);
    }
    if (settings.has_subwords()) {
      // The more text, the less a word needs to lean on its spelling.
      if (is_large && settings.max_n >= 4) choose("min_n", settings.min_n, 4);
      choose("word_weight", settings.word_weight, std::clamp(std::round(12 / smallness), 1.0, 7.0));
    }
  }
  return {settings,
          concat(std::fixed, std::setprecision(0), corpus.words, " words, ", corpus.sentence_length,
                 " to a sentence, Zipf exponent ", std::setprecision(2), corpus.zipf_exponent,
                 corpus.is_text() ? ", like text: " : ", unlike text: ",
                 chosen.empty() ? "nothing is changed" : chosen)};
}

}  // namespace zipfvec
