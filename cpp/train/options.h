#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace zipfvec {

/// The settings of a word2vec run. `option_specs` gives each one's names, range and help.
struct Options {
  std::int64_t size = 100;
  std::int64_t window = 5;
  double sample = 1e-3;
  std::int64_t hs = 0;
  std::int64_t negative = 5;
  std::int64_t nce = 0;
  std::string noise = "sub-l2";
  std::int64_t cbow = 1;
  std::int64_t cbow_mean = 1;
  std::int64_t shrink_windows = 1;
  std::int64_t epochs = 5;
  std::int64_t min_count = 5;
  double alpha = -1;
  double min_alpha = -1;
  double init_range = 0.5;
  double add_context = 0;
  std::int64_t threads = -1;
  std::int64_t seed = 1;
  std::int64_t deterministic = 0;
  std::int64_t shards = 0;

  [[nodiscard]] int noise_count() const { return static_cast<int>(nce > 0 ? nce : negative); }
  [[nodiscard]] double first_rate() const { return alpha >= 0 ? alpha : cbow != 0 ? 0.05 : 0.025; }
  [[nodiscard]] double last_rate() const {
    return min_alpha >= 0 ? min_alpha : first_rate() * 1e-4;
  }
  [[nodiscard]] int thread_count() const;
};

struct OptionSpec {
  const char* flag;      ///< In the binary, without its dash.
  const char* argument;  ///< In Python.
  std::variant<std::int64_t Options::*, double Options::*, std::string Options::*> field;
  double least;
  double most;
  bool has_automatic;  ///< Whether -1 asks for the choice that `help` describes.
  const char* help;
};

std::span<const OptionSpec> option_specs();

/// The settings that a preset stands for. Options given beside it win.
std::vector<std::pair<const OptionSpec*, double>> preset_values(std::string_view name);

/// Which of an option's two names messages use.
enum class Spelling { flag, argument };

void validate(const Options& options, Spelling spelling);

}  // namespace zipfvec
