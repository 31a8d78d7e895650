#include "cli/progress_line.h"

#include <iomanip>
#include <iostream>

#include "base/error.h"
#include "base/os/process.h"

namespace zipfvec {

ProgressLine::ProgressLine(std::uint64_t epoch_words, std::uint64_t epochs, bool shown)
    : epoch_words_(static_cast<double>(epoch_words)),
      epochs_(epochs),
      shown_(shown),
      terminal_(errors_go_to_terminal()) {}

ProgressLine::~ProgressLine() {
  if (line_open_) std::cerr << '\n';
}

void ProgressLine::update(std::uint64_t epoch, const Tally& tally, bool epoch_ended) {
  const bool due = tally.examples > 0 && since_shown_.seconds() > (terminal_ ? 0.2 : 10);
  if (!shown_ || !(due || epoch_ended)) return;
  since_shown_.lap();
  const double words = static_cast<double>(epoch) * epoch_words_ + static_cast<double>(tally.words);
  const double done = words / (static_cast<double>(epochs_) * epoch_words_);
  const auto left = static_cast<long>(total_.seconds() * (1 - done) / done);
  const double loss = tally.loss / static_cast<double>(std::max<std::uint64_t>(tally.examples, 1));
  line_open_ = terminal_ && !epoch_ended;
  std::cerr << concat(terminal_ ? "\r\033[K" : "", "Epoch ", epoch + 1, '/', epochs_, std::fixed,
                      std::setprecision(1), "  ", 100 * done, "%  ", std::setprecision(2),
                      words / total_.seconds() / 1e6, "M words/s  loss ", std::setprecision(4),
                      loss, "  time left ", left / 60, ':', std::setfill('0'), std::setw(2),
                      left % 60, line_open_ ? "" : "\n");
}

}  // namespace zipfvec
