#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "base/limits.h"
#include "base/random.h"

namespace zipfvec {

/// A centre word and its context, as places among a chunk's kept words.
struct Window {
  int centre;
  int first;
  int count;  ///< The words from `first` on, without the centre.

  [[nodiscard]] int gap() const { return centre - first; }
};

/// Makes a chunk's examples. Every random choice is made before the walk, so training and claiming
/// rows see the same windows.
///
/// The chunk is walked in several lanes at once, one centre word from each at a time. Examples that
/// share noise words then come from distant places, so each input word still meets fresh noise in
/// every window it is in. Sharing between neighbouring windows costs analogy points; this does not.
class Windows {
 public:
  /// A word survives sub-sampling if 32 random bits are at most its threshold.
  Windows(std::span<const std::uint32_t> keep_thresholds, int window, bool shrinks, bool left_only)
      : thresholds_(keep_thresholds), window_(window), shrinks_(shrinks), left_only_(left_only) {}

  /// Takes a chunk, and sub-samples it.
  void load(std::span<const WordId> ids, Random random);
  /// Readies it to be walked in `fewest_lanes` or more.
  void draw_reaches(Random random, int fewest_lanes);
  /// About how often two of the words at one place of the lanes are the same.
  [[nodiscard]] double repetition() const;

  [[nodiscard]] std::span<const WordId> words() const { return words_; }
  [[nodiscard]] std::uint64_t words_read() const { return words_read_; }
  [[nodiscard]] int lane_length(int lanes) const { return (size() + lanes - 1) / lanes; }
  [[nodiscard]] int reach(int place) const { return reaches_[static_cast<std::size_t>(place)]; }
  /// No walk in this many lanes has more context words.
  [[nodiscard]] std::size_t most_pairs(int lanes) const;

  /// The centre words at this place of the lanes that have a context. `found` has room for one a
  /// lane.
  [[nodiscard]] std::span<const Window> walk(int place, int lanes, std::span<Window> found) const {
    const int reach = this->reach(place), ahead = left_only_ ? 0 : reach;
    std::size_t size = 0;
    for (int centre = place, step = lane_length(lanes), end = this->size(); centre < end;
         centre += step) {
      const Sentence sentence = sentence_of_[static_cast<std::size_t>(centre)];
      const int first = std::max(sentence.begin, centre - reach);
      const int count = std::min(sentence.end, centre + ahead + 1) - first - 1;
      found[size] = {centre, first, count};
      size += count > 0 ? 1 : 0;
    }
    return found.first(size);
  }

 private:
  struct Sentence {
    int begin;
    int end;
  };

  [[nodiscard]] int size() const { return static_cast<int>(words_.size()); }

  std::span<const std::uint32_t> thresholds_;
  int window_;
  bool shrinks_;
  bool left_only_;
  std::uint64_t words_read_ = 0;
  std::vector<WordId> words_;
  std::vector<Sentence> sentence_of_;
  // The lanes share one reach at each place, which makes the kernel's loops predictable.
  std::vector<int> reaches_;
};

}  // namespace zipfvec
