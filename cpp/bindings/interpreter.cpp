#include "bindings/interpreter.h"

#include "base/os/machine.h"

namespace zipfvec {

void check_signals() {
  const pybind11::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0) throw pybind11::error_already_set();
}

Crew python_crew(int threads) { return {threads > 0 ? threads : usable_cores(), check_signals}; }

}  // namespace zipfvec
