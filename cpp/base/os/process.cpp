#include "base/os/process.h"

#include <unistd.h>

#include <csignal>
#include <initializer_list>

namespace zipfvec {
namespace {

volatile std::sig_atomic_t last_signal = 0;

}  // namespace

void catch_signals() {
  struct sigaction action {};
  action.sa_handler = [](int number) { last_signal = number; };
  action.sa_flags = static_cast<int>(SA_RESETHAND);
  for (const int number : {SIGINT, SIGTERM}) sigaction(number, &action, nullptr);
  // A full quota or a reader that has gone then fails one write, and does not end the job.
  for (const int number : {SIGXFSZ, SIGPIPE}) static_cast<void>(std::signal(number, SIG_IGN));
}

int received_signal() { return last_signal; }

bool errors_go_to_terminal() { return isatty(STDERR_FILENO) != 0; }

}  // namespace zipfvec
