#pragma once

#include <cerrno>
#include <sstream>
#include <stdexcept>
#include <string>
#include <system_error>

namespace zipfvec {

template <class... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

/// A mistake in the caller's input. The message is one line that names the cause.
class Error : public std::runtime_error {
 public:
  template <class... Parts>
  explicit Error(const char* first, const Parts&... rest)
      : std::runtime_error(concat(first, rest...)) {}
  template <class... Parts>
  explicit Error(const std::string& first, const Parts&... rest)
      : std::runtime_error(concat(first, rest...)) {}
};

/// Training ran away, as to a weight that is not finite.
class DivergenceError : public Error {
  using Error::Error;
};

[[noreturn]] inline void throw_divergence() {
  throw DivergenceError("training diverged: lower alpha");
}

/// A file ends before all that it promised.
class CutShortError : public Error {
  using Error::Error;
};

/// A corpus gives no example to learn from.
class NothingToTrainError : public Error {
  using Error::Error;
};

/// The job needs more memory than the machine has.
class MemoryError : public Error {
  using Error::Error;
};

/// Throws the failure that `errno` describes.
[[noreturn]] inline void throw_system_error(const char* action, const std::string& name) {
  const int code = errno;
  throw std::system_error(code, std::generic_category(), concat(action, " ", name));
}

}  // namespace zipfvec
