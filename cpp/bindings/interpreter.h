#pragma once

#include <pybind11/pybind11.h>

#include <exception>

#include "base/os/file.h"
#include "base/parallel.h"

// Leaving and re-entering the interpreter. An interpreter that is exiting ends a daemon thread by
// unwinding its stack, which C++ cannot survive. Such a thread is parked instead.

namespace zipfvec {

/// Puts this thread inside or outside the interpreter for as long as it lives.
class GilScope {
 public:
  explicit GilScope(bool holds);
  GilScope(const GilScope&) = delete;
  GilScope& operator=(const GilScope&) = delete;
  ~GilScope();

 private:
  bool held_before_;
};

/// Lets other Python threads run.
struct Released : GilScope {
  Released() : GilScope(false) {}
};
using WithoutGil = pybind11::call_guard<Released>;

template <class Work>
auto without_gil(const Work& work) {
  const Released released;
  return work();
}

[[noreturn]] void park_thread();

/// Runs `work` with the GIL, unless Ctrl-C has come. For the thread that Python called.
template <class Work>
auto with_gil(const Work& work) {
  const GilScope gil(true);
  try {
    if (PyErr_CheckSignals() != 0) throw pybind11::error_already_set();
    return work();
  } catch (...) {
    if (!std::current_exception()) park_thread();  // Not C++'s, so the thread is being ended.
    throw;
  }
}

/// Raises KeyboardInterrupt after Ctrl-C. Callable with or without the GIL.
void check_signals();

/// A pool that Ctrl-C stops. -1 threads is all usable cores.
ThreadPool python_pool(int threads = -1);

/// A file's `read` or `write` method, which must outlive the result.
Tap python_tap(const pybind11::function& read);
Sink python_sink(const pybind11::function& write);

}  // namespace zipfvec
