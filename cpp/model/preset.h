#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>

#include "model/settings.h"

namespace zipfvec {

/// The names of the settings that a user chose, which a preset leaves alone.
using Given = std::set<std::string, std::less<>>;

/// What a preset looks at. The defaults, for use before counting, describe a large text.
struct CorpusShape {
  double words = 5e7;
  double sentence_length = 50;
  double zipf_exponent = 1;
  double zipf_r_squared = 1;
  double top_share = 0.05;  ///< Of the commonest word.

  /// `sentences` is 0 where their number is unknown.
  static CorpusShape of(std::span<const std::uint64_t> counts, std::uint64_t sentences);

  /// Running text has function words, which give it a steep, straight Zipf curve.
  [[nodiscard]] bool is_text() const;
};

struct PresetChoice {
  Settings settings;
  std::string account;  ///< One line on what was seen and chosen.
};

PresetChoice choose_preset(Settings settings, std::string_view preset, const Given& given,
                           const CorpusShape& corpus = {});

}  // namespace zipfvec
