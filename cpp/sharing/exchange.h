#pragma once

#include <functional>
#include <span>
#include <vector>

#include "sharing/message.h"
#include "sharing/parcels.h"
#include "sharing/replica.h"

namespace zipfvec {

/// One rank's part in an epoch's exchanges of rows. The transport is the caller's.
///
/// Each parcel has an owner. In a round, every rank `pack`s its changes for their owners, each
/// owner `combine`s what it gets, and every rank `apply`s all the owners' results. Only the first
/// and the last touch the rows that are trained, so training can go on between them. What rounding
/// leaves out stays with the sender, and goes out with the row's next change.
class Exchange {
 public:
  Exchange(const Replica& replica, std::size_t rank, std::size_t ranks, std::size_t rounds,
           ThreadPool pool);

  /// Starts the next round, after `effort` as Combiner takes it, at `rate`. The last one has every
  /// row, and leaves all ranks with the same model. Returns how much of `message()` is for each
  /// rank.
  std::vector<std::size_t> pack(double effort, double rate, bool is_last);
  /// Takes what each rank sent to this one, in the order of the ranks.
  void combine(std::span<const Cell> received);
  /// Takes each rank's result in their order, and the effort since `pack`.
  void apply(std::span<const Cell> results, double effort);

  [[nodiscard]] std::span<const Cell> message() const { return message_.cells; }
  [[nodiscard]] std::span<const Cell> result() const { return result_.cells; }

 private:
  using Indices = std::span<const std::size_t>;
  struct Message {
    std::vector<Cell> storage;
    std::span<const Cell> cells;
  };
  struct Scratch;

  [[nodiscard]] std::size_t stride(std::size_t parcel) const;
  /// Calls `task(place, scratch)` on all threads, for each place below `count`.
  void for_each(std::size_t count, const std::function<void(std::size_t, Scratch&)>& task) const;
  /// Makes a message of the packets that `fill(place, writer, scratch)` writes.
  void write(Message& message, Indices parcels,
             const std::function<void(std::size_t, PacketWriter&, Scratch&)>& fill);
  /// Finds the packets of `senders` messages in a row.
  [[nodiscard]] std::vector<const Cell*> split(std::span<const Cell> cells, Indices parcels,
                                               std::size_t senders = 1) const;

  const Replica& replica_;
  const Kernels& kernels_;
  const std::size_t rank_, ranks_;
  const ThreadPool pool_;
  const std::vector<Parcel> parcels_;  // Parcel i belongs to rank i % ranks.
  std::vector<Combiner> combiners_;
  std::vector<Matrix> remainders_;  // For each parcel of this rank, what its results left out.
  std::vector<double> efforts_;     // For each parcel, since it was last applied.
  std::vector<std::size_t> due_;    // By owner.
  Indices own_;
  double clock_ = 0;
  bool is_last_ = false;
  std::vector<Cell> staging_;
  Message message_, result_;
};

}  // namespace zipfvec
