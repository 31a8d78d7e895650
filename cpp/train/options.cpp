#include "train/options.h"

#include <algorithm>
#include <array>
#include <iomanip>

#include "base/error.h"
#include "base/limits.h"
#include "base/machine.h"

namespace zipfvec {
namespace {

constexpr double kAny = 1e30;

// clang-format off
const std::array kSpecs{
  OptionSpec{"size", "vector_size", &Options::size, 1, kMaxDimension, false, "Numbers in a vector"},
  OptionSpec{"window", "window", &Options::window, 1, kMaxWindow, false, "Farthest context word"},
  OptionSpec{"sample", "sample", &Options::sample, 0, kAny, false, "Sub-sampling rate of the corpus; 0 keeps every word"},
  OptionSpec{"hs", "hs", &Options::hs, 0, 1, false, "1 trains hierarchical softmax"},
  OptionSpec{"negative", "negative", &Options::negative, 0, kMaxNegatives, false, "Noise words for negative sampling; 0 turns it off"},
  OptionSpec{"nce", "nce", &Options::nce, 0, kMaxNegatives, false, "Noise words for NCE, in place of negative sampling"},
  OptionSpec{"noise", "noise", &Options::noise, 0, 0, false, "sub-l2, sub-l1, sub:RATE, power:EXPONENT, unigram, uniform or file:PATH"},
  OptionSpec{"cbow", "cbow", &Options::cbow, 0, 1, false, "1 for CBOW, 0 for skip-gram"},
  OptionSpec{"cbow-mean", "cbow_mean", &Options::cbow_mean, 0, 1, false, "1 averages CBOW's context, 0 sums it"},
  OptionSpec{"shrink-windows", "shrink_windows", &Options::shrink_windows, 0, 1, false, "1 draws each window's reach at random"},
  OptionSpec{"iter", "epochs", &Options::epochs, 1, 1e9, false, "Passes over the corpus"},
  OptionSpec{"min-count", "min_count", &Options::min_count, 0, kAny, false, "Drop words seen fewer times"},
  OptionSpec{"alpha", "alpha", &Options::alpha, 0, kAny, true, "First learning rate (default 0.05 for CBOW, 0.025 for skip-gram)"},
  OptionSpec{"min-alpha", "min_alpha", &Options::min_alpha, 0, kAny, true, "Last learning rate (default alpha / 10000)"},
  OptionSpec{"init-range", "init_range", &Options::init_range, 0, 1e6, false, "Initial weights are within this over the vector size"},
  OptionSpec{"add-context", "add_context", &Options::add_context, 0, 1e6, false, "Add this multiple of the output vectors to the word vectors"},
  OptionSpec{"threads", "workers", &Options::threads, 1, kMaxThreads, true, "Threads (default: the usable cores)"},
  OptionSpec{"seed", "seed", &Options::seed, 0, kAny, false, "Seed of the random numbers"},
  OptionSpec{"deterministic", "deterministic", &Options::deterministic, 0, 1, false, "1 gives the same bytes on every run"},
  OptionSpec{"shards", "shards", &Options::shards, 0, kMaxThreads, false, "Chunks trained side by side in a deterministic run; 0 for one a thread"},
};
// clang-format on

// docs/performance.md tells how these were chosen.
const std::vector<std::pair<std::string_view, double>> kBest{{"cbow", 1},       {"iter", 6},
                                                             {"negative", 10},  {"sample", 3e-5},
                                                             {"init-range", 8}, {"add-context", 1}};

}  // namespace

int Options::thread_count() const {
  return threads > 0 ? static_cast<int>(threads) : usable_cores();
}

std::span<const OptionSpec> option_specs() { return kSpecs; }

std::vector<std::pair<const OptionSpec*, double>> preset_values(std::string_view name) {
  if (name != "best") throw Error("unknown preset '", name, "': the only one is best");
  std::vector<std::pair<const OptionSpec*, double>> values;
  values.reserve(std::size(kBest));
  for (const auto& [flag, value] : kBest) {
    values.emplace_back(&*std::ranges::find(kSpecs, flag, &OptionSpec::flag), value);
  }
  return values;
}

void validate(const Options& options, Spelling spelling) {
  const std::string dash = spelling == Spelling::flag ? "-" : "";
  for (const OptionSpec& spec : kSpecs) {
    const auto* const whole = std::get_if<std::int64_t Options::*>(&spec.field);
    const auto* const real = std::get_if<double Options::*>(&spec.field);
    if (whole == nullptr && real == nullptr) continue;
    const double value = whole != nullptr ? static_cast<double>(options.**whole) : options.**real;
    if ((value >= spec.least && value <= spec.most) || (spec.has_automatic && value == -1))
      continue;
    throw Error(dash, spelling == Spelling::flag ? spec.flag : spec.argument, " must be ",
                std::setprecision(12),
                spec.most == kAny
                    ? concat("finite and at least ", spec.least)
                    : concat("from ", spec.least, " to ", static_cast<std::int64_t>(spec.most)),
                ", not ", value);
  }
  if (options.hs == 0 && options.noise_count() == 0) {
    throw Error("there is no objective: set ", dash, "negative or ", dash, "nce above 0, or ", dash,
                "hs to 1");
  }
  if (options.add_context != 0 && options.noise_count() == 0) {
    throw Error(dash, "add", dash.empty() ? "_" : "-",
                "context needs output vectors, which hierarchical softmax alone does not have");
  }
  if (options.shards != 0 && options.deterministic == 0)
    throw Error(dash, "shards needs ", dash, "deterministic");
}

}  // namespace zipfvec
