#pragma once

#include "cli/program.h"
#include "model/preset.h"

namespace zipfvec {

/// What zipfvec-train's flags ask for.
struct Request {
  std::string train, output, save_context, save_vocab, read_vocab, save_corpus, save_fasttext,
      scratch, preset;
  std::int64_t classes = 0, debug = 2, binary = 0, memory_mb = 0;
  Settings settings;
  Given given;

  [[nodiscard]] bool trains() const {
    return !(output.empty() && save_context.empty() && save_fasttext.empty());
  }
};

/// The flags, which store their values in `request`.
Program describe(Request& request);

/// Notes which settings are among the `flags` given, and refuses a request that cannot be met.
void complete(Request& request, const std::set<std::string>& flags);

}  // namespace zipfvec
