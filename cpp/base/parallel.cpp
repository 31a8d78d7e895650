#include "base/parallel.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

#include "base/limits.h"
#include "base/os/threads.h"

namespace zipfvec {

void ThreadPool::run(const std::function<void(const PoolThread&)>& task) const {
  alignas(kCacheLine) std::atomic<bool> stop{false};
  std::mutex mutex;
  std::condition_variable ended;
  std::exception_ptr failure;
  int running = 0;

  const auto guarded = [&](const auto& work) {
    try {
      work();
    } catch (...) {
      const std::lock_guard lock(mutex);
      if (!failure) failure = std::current_exception();
      stop = true;
    }
  };

  const auto has_ended = [&] { return running == 0; };
  guarded([&] {
    poll();
    for (int index = 0; index < threads; ++index) {
      const std::lock_guard lock(mutex);
      start_on_thread([&, index] {
        guarded([&] { task({index, stop}); });
        const std::lock_guard ending(mutex);
        if (--running == 0) ended.notify_one();
      });
      ++running;
    }
    if (meanwhile) meanwhile();
    for (;; poll()) {
      std::unique_lock lock(mutex);
      if (ended.wait_for(lock, std::chrono::milliseconds(50), has_ended)) break;
    }
  });
  std::unique_lock lock(mutex);
  ended.wait(lock, has_ended);
  if (failure) std::rethrow_exception(failure);
}

void ThreadPool::for_each(std::size_t count,
                          const std::function<void(std::size_t, const PoolThread&)>& task) const {
  if (count == 0) return;
  alignas(kCacheLine) std::atomic<std::size_t> next{0};
  const ThreadPool needed{static_cast<int>(std::min(count, static_cast<std::size_t>(threads))),
                          poll, meanwhile};
  needed.run([&](const PoolThread& thread) {
    for (std::size_t item = next++; item < count; item = next++) {
      thread.throw_if_cancelled();
      task(item, thread);
    }
  });
}

void ThreadPool::for_ranges(std::size_t count, std::size_t grain,
                            const std::function<void(std::size_t, std::size_t)>& task) const {
  for_each((count + grain - 1) / grain, [&](std::size_t item, const PoolThread&) {
    task(item * grain, std::min(count, (item + 1) * grain));
  });
}

void Barrier::wait(const PoolThread& thread) {
  const unsigned phase = phase_;
  if (++arrived_ == threads_) {
    arrived_ = 0;
    ++phase_;
    return;
  }
  // Waits are usually shorter than a sleep, so yield first.
  for (int spins = 0; phase_ == phase; ++spins) {
    thread.throw_if_cancelled();
    if (spins < 2000) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
  }
}

}  // namespace zipfvec
