#pragma once

#include <mutex>
#include <vector>

#include "base/matrix.h"
#include "base/rows.h"
#include "sharing/combiner.h"

namespace zipfvec {

/// A table, with the rows of it that would bounce between the cores' caches. Those change only
/// under a lock, which covers a few of them so that threads can publish side by side.
struct HotRows {
  static constexpr std::size_t kRowsInStripe = 16;
  struct alignas(kCacheLine) Stripe {
    std::mutex mutex;
    std::uint64_t version = 0;  ///< How often it was published to.
  };

  HotRows(const Table& shared, std::span<const WordId> hot)
      : table(shared), ids(hot), stripes((hot.size() + kRowsInStripe - 1) / kRowsInStripe) {}

  Table table;
  std::span<const WordId> ids;
  std::vector<Stripe> stripes;
};

/// The home of word2vec's deliberate races: it hands out rows that other threads read and write at
/// the same time, without locks. A lost update costs one step of one row.
///
/// The thread trains private copies of the hot rows, and `publish` folds them into the table.
/// A copy keeps its own noise. Were it to start each piece clean, it would gain from fitting that
/// piece and never pay in the next, and the rows that it meets would grow to exploit that.
class HogwildRows final : public Rows {
 public:
  explicit HogwildRows(HotRows& hot);

  void resolve(std::span<const WordId> ids, float** rows) override;
  /// Takes fresh copies of the hot rows.
  void refresh();
  /// Adds the private copies' changes to the shared rows, and refreshes them. A change is combined
  /// with as many others as were published meanwhile, and at least as one of `concurrent`.
  void publish(Combiner& combiner, double effort, std::size_t concurrent);

 private:
  /// Calls `change(slot, others)` for each hot row under its lock, and then copies the row.
  template <class Change>
  void exchange(std::uint64_t versions_added, const Change& change);

  HotRows& hot_;
  // For each id up to just past the last hot one: where a table would start that has its row.
  std::vector<std::uintptr_t> origins_;
  std::vector<std::uint64_t> versions_;  // Of each stripe, when it was copied.
  Matrix private_;
  Matrix start_;  // The copies, before this piece.
  Matrix seen_;   // The shared rows, at that time.
};

}  // namespace zipfvec
