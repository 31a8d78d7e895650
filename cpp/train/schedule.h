#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "train/method.h"

namespace zipfvec {

/// The pieces [first, end) of an epoch, and the tally of those that are done.
class PassProgress {
 public:
  PassProgress(const Pieces& epoch, const Pass& pass, std::size_t shards, double runaway_loss)
      : pieces(epoch),
        first(epoch.count() * pass.begin / pass.parts),
        end(epoch.count() * pass.end / pass.parts),
        is_first_pass(pass.number == 0),
        rates_(pass.rates),
        runaway_loss_(runaway_loss),
        tallies_(shards) {}

  [[nodiscard]] Rates rates(std::uint64_t piece) const {
    return rates_.piece(piece, pieces.count());
  }
  /// As Combiner takes it.
  [[nodiscard]] double effort(std::uint64_t piece) const {
    return rates(piece).first * static_cast<double>(pieces.piece_length());
  }

  /// Throws DivergenceError if the shard's loss so far has run away. Safe on many threads.
  void record(std::size_t shard, const Tally& tally);
  /// Summed in a fixed order, so that a deterministic run repeats its loss too.
  [[nodiscard]] Tally total();
  /// The highest mean loss of a shard's first piece.
  [[nodiscard]] double opening_loss() const;
  /// The mean loss of each shard's last ten pieces or so.
  [[nodiscard]] double closing_loss() const;

  const Pieces& pieces;
  std::uint64_t first;
  std::uint64_t end;
  const bool is_first_pass;

 private:
  struct alignas(kCacheLine) SharedTally {
    std::mutex mutex;
    Tally tally;
    double opening_loss = 0;
    double recent_loss = 0, recent_examples = 0;
  };

  Rates rates_;
  double runaway_loss_;
  std::vector<SharedTally> tallies_;
};

/// How threads share out the pieces and the rows. It keeps its learners from pass to pass.
class Schedule {
 public:
  Schedule() = default;
  Schedule(const Schedule&) = delete;
  Schedule& operator=(const Schedule&) = delete;
  virtual ~Schedule() = default;

  virtual void run(PassProgress& progress, const ThreadPool& pool) = 0;
};

/// Threads take the next piece when they are free, and share rows without locks. With
/// ZIPFVEC_INTERLEAVE=1 they take one step each in rotation, on one thread: that is repeatable, and
/// leaves their rows as stale as that many cores would.
std::unique_ptr<Schedule> hogwild_schedule(const Method& method, const Model& model);

/// Rounds of one piece a shard, whose result does not depend on the threads.
std::unique_ptr<Schedule> deterministic_schedule(const Method& method, const Model& model,
                                                 std::size_t shards);

}  // namespace zipfvec
