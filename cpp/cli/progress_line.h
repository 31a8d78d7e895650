#pragma once

#include <chrono>

#include "train/pass.h"

namespace zipfvec {

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }
  /// The seconds since the last lap.
  double lap() {
    const double elapsed = seconds();
    *this = {};
    return elapsed;
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Progress on standard error: rewritten in place on a terminal, else a line now and then.
class ProgressLine {
 public:
  ProgressLine(std::uint64_t epoch_words, std::uint64_t epochs, bool shown);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  void update(std::uint64_t epoch, const Tally& tally, bool epoch_ended);

 private:
  double epoch_words_;
  std::uint64_t epochs_;
  bool shown_;
  bool terminal_;
  bool line_open_ = false;
  Stopwatch total_;
  Stopwatch since_shown_;
};

}  // namespace zipfvec
