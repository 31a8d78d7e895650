#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>

#include "base/limits.h"

// The one declaration of each setting: its type, its name in Python, its default and its Rules.
// The binary's flag, Python's argument, `zipfvec train`'s option and the model file follow from it.
// clang-format off
#define ZIPFVEC_SETTINGS(SETTING) \
  SETTING(Whole, vector_size, 100, .help = "Numbers in a vector", .flag = "size", .least = 1, .most = kMaxDimension) \
  SETTING(Whole, window, 5, .help = "Farthest context word", .least = 1, .most = kMaxWindow) \
  SETTING(double, sample, 1e-3, .help = "Sub-sampling rate of the corpus; 0 keeps every word") \
  SETTING(Whole, hs, 0, .help = "1 trains hierarchical softmax", .most = 1) \
  SETTING(Whole, negative, 5, .help = "Noise words for negative sampling; 0 turns it off", .most = kMaxNegatives) \
  SETTING(Whole, nce, 0, .help = "Noise words for NCE, in place of negative sampling", .most = kMaxNegatives) \
  SETTING(std::string, noise, "sub-l2", .help = "sub-l2, sub-l1, sub:RATE, power:EXPONENT, unigram, uniform or file:PATH") \
  SETTING(Whole, cbow, 1, .help = "1 for CBOW, 0 for skip-gram", .most = 1) \
  SETTING(Whole, cbow_mean, 1, .help = "1 averages CBOW's context, 0 sums it", .most = 1) \
  SETTING(Whole, shrink_windows, 1, .help = "1 draws each window's reach at random", .most = 1) \
  SETTING(Whole, position_weights, 0, .help = "1 learns a vector of weights for each place in CBOW's window", .most = 1) \
  SETTING(Whole, left_only, 0, .help = "1 takes only earlier words for the context", .most = 1) \
  SETTING(double, recency, 1, .help = "In CBOW, each word weighs this much of the next nearer one", .least = 0.01, .most = 1) \
  SETTING(double, weight_decay, 0, .help = "A row shrinks by this, times the rate, when it is an input or a target", .most = 1) \
  SETTING(Whole, min_n, 3, .help = "Characters in the shortest sub-word", .flag = "minn", .most = kMaxNgram) \
  SETTING(Whole, max_n, 0, .help = "Characters in the longest sub-word; 0 for no sub-words", .flag = "maxn", .most = kMaxNgram, .python_default = 6) \
  SETTING(Whole, bucket, 2'000'000, .help = "Buckets that sub-words are hashed into", .most = kMaxVocabulary) \
  SETTING(double, word_weight, 1, .help = "A word's own row counts as this many of its sub-words", .least = 0.01, .most = 1e6) \
  SETTING(Whole, epochs, 5, .help = "Passes over the corpus", .flag = "iter", .least = 1, .most = 1e9) \
  SETTING(Whole, min_count, 5, .help = "Drop words seen fewer times") \
  SETTING(double, alpha, kAutomatic, .help = "First learning rate", .automatic = "0.05 for CBOW, 0.025 for skip-gram") \
  SETTING(double, min_alpha, kAutomatic, .help = "Last learning rate", .automatic = "alpha / 10000", .python_default = 1e-4) \
  SETTING(double, init_range, 0.5, .help = "Initial weights are within this over the vector size; 1 with sub-words", .most = 1e6, .python_default = 1, .earlier = 0.5) \
  SETTING(double, node_range, 0, .help = "The same for the nodes of hierarchical softmax", .most = 1e6, .python_default = 4, .earlier = 0) \
  SETTING(double, add_context, 0, .help = "Add this multiple of the output vectors to the word vectors", .most = 1e6) \
  SETTING(Whole, workers, kAutomatic, .help = "Threads", .flag = "threads", .least = 1, .most = kMaxThreads, .automatic = "the usable cores") \
  SETTING(std::string, precision, "auto", .help = "The numbers that are trained on: auto, float32 or int16") \
  SETTING(Whole, seed, 1, .help = "Seed of the random numbers") \
  SETTING(Whole, deterministic, 0, .help = "1 gives the same bytes on every run", .most = 1) \
  SETTING(Whole, shards, 0, .help = "Chunks trained side by side in a deterministic run; 0 for one a thread", .most = kMaxThreads)
// clang-format on

namespace zipfvec {

struct Settings {
  using Whole = std::int64_t;
  /// Asks for the choice that `Rules::automatic` describes.
  static constexpr int kAutomatic = -1;

#define ZIPFVEC_FIELD(Type, name, value, ...) Type name = value;
  ZIPFVEC_SETTINGS(ZIPFVEC_FIELD)
#undef ZIPFVEC_FIELD

  [[nodiscard]] int noise_count() const { return static_cast<int>(nce > 0 ? nce : negative); }
  [[nodiscard]] bool has_subwords() const { return bucket > 0 && max_n > 0 && max_n >= min_n; }
  [[nodiscard]] double first_rate() const { return alpha >= 0 ? alpha : cbow != 0 ? 0.05 : 0.025; }
  [[nodiscard]] double last_rate() const {
    return min_alpha >= 0 ? min_alpha : first_rate() * 1e-4;
  }
  /// The words in a window that no sentence's end cuts short.
  [[nodiscard]] double mean_context() const {
    return static_cast<double>(shrink_windows != 0 ? window + 1 : 2 * window) /
           (left_only != 0 ? 2 : 1);
  }
  [[nodiscard]] int thread_count() const;
};

struct Rules {
  static constexpr double kAny = 1e30;

  const char* help = "";
  const char* flag = nullptr;  ///< In the binary, if it is not the name with dashes.
  double least = 0;
  double most = kAny;
  const char* automatic = nullptr;
  /// Where Python follows gensim, and the binary word2vec.c.
  std::optional<double> python_default = std::nullopt;
  /// What model files from before this setting were trained with, if not its default.
  std::optional<double> earlier = std::nullopt;
};

struct SettingSpec : Rules {
  const char* name;
  std::variant<Settings::Whole Settings::*, double Settings::*, std::string Settings::*> field;

  [[nodiscard]] std::string flag_name() const;
};

std::span<const SettingSpec> setting_specs();

/// Which of a setting's two names messages use.
enum class Spelling { flag, argument };

void validate(const Settings& settings, Spelling spelling);

}  // namespace zipfvec
