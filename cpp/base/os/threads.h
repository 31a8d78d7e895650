#pragma once

#include <functional>

namespace zipfvec {

/// Starts `job`, which must not throw, on a thread of its own. Threads are kept for a moment after
/// their job, so that a series of short jobs starts each of them once.
void start_on_thread(std::function<void()> job);

}  // namespace zipfvec
