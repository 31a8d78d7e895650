#include "cli/program.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <numeric>
#include <utility>

#include "base/error.h"
#include "base/os/file.h"
#include "base/os/process.h"
#include "base/text.h"

namespace zipfvec {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> costs(b.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = costs[0]++;
    for (std::size_t at = 1; at <= b.size(); ++at) {
      const std::size_t cost =
          std::min({costs[at] + 1, costs[at - 1] + 1, diagonal + (letter == b[at - 1] ? 0 : 1)});
      diagonal = std::exchange(costs[at], cost);
    }
  }
  return costs.back();
}

std::string suggestion(std::string_view word, const std::vector<Flag>& flags) {
  const auto distance = [&](const Flag& flag) {
    return edit_distance(word.substr(0, 100), concat("-", flag.name));
  };
  const Flag& nearest = *std::ranges::min_element(flags, {}, distance);
  return distance(nearest) <= 2 ? concat("; did you mean -", nearest.name, "?") : "";
}

struct Interrupted {};

void store(const Flag& flag, std::string_view text) {
  if (auto* const* const string = std::get_if<std::string*>(&flag.value)) {
    **string = text;
  } else if (auto* const* const whole = std::get_if<std::int64_t*>(&flag.value)) {
    const auto value = parse_number<std::int64_t>(text);
    if (!value) throw Error("-", flag.name, " needs a whole number, not ", quote(text));
    **whole = *value;
  } else {
    const auto value = parse_number<double>(text);
    if (!value) throw Error("-", flag.name, " needs a number, not ", quote(text));
    *std::get<double*>(flag.value) = *value;
  }
}

void print_help(const Program& program) {
  std::cout << "Usage: " << program.name << ' ' << program.usage << "\n\n";
  for (const Flag& flag : program.flags) {
    const std::string value =
        std::visit([](const auto* stored) { return concat(*stored); }, flag.value);
    std::cout << "  -" << std::left << std::setw(18) << flag.name << flag.help
              << (value.empty() || value == "-1" ? "" : " (default " + value + ")") << '\n';
  }
  std::cout << "  -help, -version\n";
}

}  // namespace

std::set<std::string> Program::parse(std::span<char* const> arguments) const {
  std::set<std::string> seen;
  for (std::size_t at = 0; at < arguments.size(); at += 2) {
    const std::string_view word = arguments[at];
    const auto flag = std::ranges::find_if(flags, [&](const Flag& known) {
      return word.starts_with('-') && word.substr(1) == known.name;
    });
    if (flag == flags.end())
      throw Error("unknown flag ", quote(word), ": see ", name, " -help", suggestion(word, flags));
    if (at + 1 == arguments.size()) throw Error("the flag -", flag->name, " needs a value");
    if (seen.insert(flag->name).second) store(*flag, arguments[at + 1]);
  }
  return seen;
}

int Program::run(std::span<char* const> arguments, const Job& job) const {
  const auto asks = [&](const std::string& word) {
    return std::ranges::any_of(
        arguments, [&](const char* given) { return given == word || given == "-" + word; });
  };
  try {
    if (arguments.empty() || asks("-help") || asks("-h")) {
      print_help(*this);
    } else if (asks("-version")) {
      std::cout << name << " " ZIPFVEC_VERSION "\n";
    } else {
      catch_signals();
      job(parse(arguments));
    }
    return 0;
  } catch (const Interrupted&) {
    std::cerr << name << ": interrupted\n";
    return 128 + received_signal();
  } catch (const std::bad_alloc&) {
    std::cerr << name << ": out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << name << ": " << error.what() << '\n';
  }
  return 1;
}

void poll_signals() {
  if (received_signal() != 0) throw Interrupted{};
}

void require_distinct(const std::vector<std::string>& inputs,
                      const std::vector<std::string>& outputs) {
  namespace fs = std::filesystem;
  std::set<fs::path> taken;
  const auto take = [&](const std::string& name) {
    const fs::path path = with_home(name);
    if (path.empty() || path == "-" || (fs::exists(path) && !fs::is_regular_file(path)))
      return true;
    return taken.insert(fs::weakly_canonical(fs::absolute(path))).second;
  };
  for (const auto& path : inputs) take(path);
  for (const auto& path : outputs) {
    if (!take(path == "-" ? "/dev/stdout" : path))
      throw Error(path, " is named twice, so writing it would destroy an input or another output");
  }
}

}  // namespace zipfvec
