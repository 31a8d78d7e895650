#pragma once

#include <pybind11/pybind11.h>

#include "base/parallel.h"

// Leaving and re-entering the interpreter.

namespace zipfvec {

/// Lets other Python threads run for as long as it lives.
using Released = pybind11::gil_scoped_release;
using WithoutGil = pybind11::call_guard<Released>;

template <class Work>
auto without_gil(const Work& work) {
  const Released released;
  return work();
}

/// Raises KeyboardInterrupt after Ctrl-C. Callable with or without the GIL.
void check_signals();

/// Runs `work` with the GIL, unless Ctrl-C has come.
template <class Work>
auto with_gil(const Work& work) {
  const pybind11::gil_scoped_acquire gil;
  check_signals();
  return work();
}

/// A crew that Ctrl-C stops. -1 threads is all usable cores.
Crew python_crew(int threads = -1);

}  // namespace zipfvec
