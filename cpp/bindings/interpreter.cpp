#include "bindings/interpreter.h"

#include <chrono>
#include <thread>
#include <utility>

#include "base/os/machine.h"

namespace zipfvec {
namespace {

thread_local PyThreadState* outside = nullptr;

void hold_gil(bool holds) {
  if (holds == (outside == nullptr)) return;
  if (!holds) {
    outside = PyEval_SaveThread();
    return;
  }
  try {
    PyEval_RestoreThread(std::exchange(outside, nullptr));
  } catch (...) {
    park_thread();
  }
}

}  // namespace

void park_thread() {
  for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
}

GilScope::GilScope(bool holds) : held_before_(outside == nullptr) { hold_gil(holds); }

GilScope::~GilScope() { hold_gil(held_before_); }

void check_signals() {
  with_gil([] {});
}

ThreadPool python_pool(int threads) {
  return {threads > 0 ? threads : usable_cores(), check_signals};
}

Tap python_tap(const pybind11::function& read) {
  return [&read](std::span<char> buffer) {
    return with_gil([&] {
      const pybind11::bytes piece = read(buffer.size());
      return std::string_view(piece).copy(buffer.data(), buffer.size());
    });
  };
}

Sink python_sink(const pybind11::function& write) {
  return [&write](std::string_view bytes) { with_gil([&] { write(pybind11::bytes(bytes)); }); };
}

}  // namespace zipfvec
