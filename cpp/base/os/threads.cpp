#include "base/os/threads.h"

#include <pthread.h>

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <system_error>
#include <thread>

namespace zipfvec {
namespace {

class IdleThreads {
 public:
  void start(std::function<void()> job) {
    std::unique_lock lock(mutex_);
    if (idle_ > jobs_.size()) {
      jobs_.push_back(std::move(job));
      arrived_.notify_one();
    } else {
      lock.unlock();
      std::thread(&IdleThreads::serve, this, std::move(job)).detach();
    }
  }

 private:
  void serve(std::function<void()> job) {
    for (;;) {
      job();
      std::unique_lock lock(mutex_);
      ++idle_;
      arrived_.wait_for(lock, std::chrono::milliseconds(500), [&] { return !jobs_.empty(); });
      --idle_;
      if (jobs_.empty()) return;
      job = std::move(jobs_.front());
      jobs_.pop_front();
    }
  }

  std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<std::function<void()>> jobs_;
  std::size_t idle_ = 0;
};

// Never destroyed, since its threads may outlive `main`. A forked child has none of them.
IdleThreads*& idle_threads() {
  static IdleThreads* current = [] {
    pthread_atfork(nullptr, nullptr, [] { idle_threads() = new IdleThreads; });
    return new IdleThreads;
  }();
  return current;
}

}  // namespace

void start_on_thread(std::function<void()> job) {
  try {
    idle_threads()->start(std::move(job));
  } catch (const std::system_error& error) {
    throw std::system_error(
        error.code(),
        "cannot start another thread: ask for fewer, or raise the limit on processes or memory");
  }
}

}  // namespace zipfvec
