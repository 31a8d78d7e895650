#pragma once

#include <atomic>
#include <cstddef>
#include <functional>

namespace zipfvec {

/// Thrown inside a worker to unwind it once another thread has failed.
struct Cancelled {};

/// What a task knows of the thread that runs it.
struct PoolThread {
  int index;
  const std::atomic<bool>& stop;

  void throw_if_cancelled() const {
    if (stop.load(std::memory_order_relaxed)) throw Cancelled{};
  }
};

/// A number of worker threads, and what the calling thread does while they work.
struct ThreadPool {
  int threads = 1;
  /// Called on the calling thread about every 50 ms. It cancels the work by throwing.
  std::function<void()> poll = [] {};
  /// Called there once, if there are workers, when they have started.
  std::function<void()> meanwhile = nullptr;

  /// Runs `task` once on each thread. When all have ended, rethrows the first exception.
  void run(const std::function<void(const PoolThread&)>& task) const;

  /// Runs `task` for each item below `count`, handing items out in order.
  void for_each(std::size_t count,
                const std::function<void(std::size_t, const PoolThread&)>& task) const;

  /// Runs `task(begin, end)` over the items below `count`, `grain` at a time.
  void for_ranges(std::size_t count, std::size_t grain,
                  const std::function<void(std::size_t, std::size_t)>& task) const;
};

/// A meeting point for a pool's threads, which cancellation releases.
class Barrier {
 public:
  explicit Barrier(int threads) : threads_(threads) {}
  void wait(const PoolThread& thread);

 private:
  int threads_;
  std::atomic<int> arrived_{0};
  std::atomic<unsigned> phase_{0};
};

}  // namespace zipfvec
