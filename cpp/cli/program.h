#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace zipfvec {

/// A word2vec.c flag: a dash, a name, and then a value.
struct Flag {
  std::string name;
  std::variant<std::int64_t*, double*, std::string*> value;
  std::string help;
};

struct Program {
  /// Takes the names of the flags that were given.
  using Job = std::function<void(const std::set<std::string>&)>;

  const char* name;
  const char* usage;
  std::vector<Flag> flags;

  /// Stores the flags' values, and returns their names. As in word2vec.c, the first of a repeated
  /// flag counts.
  [[nodiscard]] std::set<std::string> parse(std::span<char* const> arguments) const;
  /// Handles -help and -version, or else parses and runs `job`. Turns an exception into one line
  /// on standard error and an exit code.
  int run(std::span<char* const> arguments, const Job& job) const;
};

/// Throws once SIGINT or SIGTERM has arrived.
void poll_signals();

/// Refuses an output that is the same file as an input or as another output.
void require_distinct(const std::vector<std::string>& inputs,
                      const std::vector<std::string>& outputs);

}  // namespace zipfvec
