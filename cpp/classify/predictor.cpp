#include "classify/predictor.h"

#include <thread>

namespace zipfvec::classify {

namespace {

// Nobody waits for long, since a forked process may have inherited the mutex locked.
std::unique_lock<std::mutex> locked_soon(std::mutex& mutex) {
  std::unique_lock lock(mutex, std::defer_lock);
  for (int tries = 0; tries < 100 && !lock.try_lock(); ++tries) std::this_thread::yield();
  return lock;
}

}  // namespace

/// What one thread works with.
struct Predictor::Desk {
  std::unique_ptr<RowFinder> finder;
  Scorer scorer;
};

Predictor::Predictor(OutputLayer layer, std::function<std::unique_ptr<RowFinder>()> new_finder)
    : layer_(std::move(layer)), new_finder_(std::move(new_finder)) {}

Predictor::~Predictor() = default;

std::unique_ptr<Predictor::Desk> Predictor::take_desk() const {
  if (const auto lock = locked_soon(mutex_); lock && !free_desks_.empty()) {
    std::unique_ptr<Desk> desk = std::move(free_desks_.back());
    free_desks_.pop_back();
    return desk;
  }
  return std::make_unique<Desk>(Desk{new_finder_(), Scorer(layer_)});
}

void Predictor::give_back(std::unique_ptr<Desk> desk) const {
  if (const auto lock = locked_soon(mutex_)) free_desks_.push_back(std::move(desk));
}

void Predictor::with_finder(const std::function<void(RowFinder&)>& use) const {
  std::unique_ptr<Desk> desk = take_desk();
  use(*desk->finder);
  give_back(std::move(desk));
}

void Predictor::score_range(Desk& desk, std::span<const Text> texts, std::size_t begin,
                            std::size_t end, const Use& use) const {
  for (std::size_t first = begin; first < end; first += Scorer::kMostTexts) {
    std::array<std::size_t, Scorer::kMostTexts> rows;
    for (std::size_t at = 0; at < std::min(rows.size(), end - first); ++at)
      rows[at] = desk.finder->add_up(texts[first + at], desk.scorer.next_sum());
    const MatrixView scores = desk.scorer.scores();
    for (std::size_t at = 0; at < scores.rows; ++at)
      use({first + at, rows[at], {scores.row(at), scores.columns}});
  }
}

void Predictor::score(std::span<const Text> texts, const ThreadPool& pool, const Use& use) const {
  constexpr std::size_t kWorkInTask = 1 << 14;  // About a character's for each unit.
  constexpr std::size_t kFewestTasksForThreads = 4;
  std::vector<std::size_t> ends;
  for (std::size_t at = 0, work = 0; at + 1 < texts.size(); ++at) {
    work += texts[at].length + layer_.labels() / 8 + 8;
    if (work < kWorkInTask) continue;
    ends.push_back(at + 1);
    work = 0;
  }
  if (ends.size() + 1 < kFewestTasksForThreads) {
    std::unique_ptr<Desk> desk = take_desk();
    score_range(*desk, texts, 0, texts.size(), use);
    return give_back(std::move(desk));
  }
  ends.push_back(texts.size());
  // A thread keeps its desk, whose words are in its core's cache.
  std::vector<std::unique_ptr<Desk>> desks(static_cast<std::size_t>(pool.threads));
  const ThreadPool needed{static_cast<int>(std::min(desks.size(), ends.size() / 2)), pool.poll,
                          pool.meanwhile};
  needed.for_each(ends.size(), [&](std::size_t task, const PoolThread& thread) {
    std::unique_ptr<Desk>& desk = desks[static_cast<std::size_t>(thread.index)];
    if (!desk) desk = take_desk();
    score_range(*desk, texts, task > 0 ? ends[task - 1] : 0, ends[task], use);
  });
  for (std::unique_ptr<Desk>& desk : desks) {
    if (desk) give_back(std::move(desk));
  }
}

}  // namespace zipfvec::classify
