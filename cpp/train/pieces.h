#pragma once

#include <algorithm>

#include "base/random.h"
#include "corpus/corpus.h"

namespace zipfvec {

/// How a corpus is cut into chunks, and how many of those a learner takes at once.
struct Cut {
  std::size_t chunk_length;
  std::size_t chunks_in_piece = 1;
  /// The pieces that an epoch must have for each worker that it uses.
  std::size_t pieces_per_worker = 1;
  std::size_t most_workers = kMaxThreads;
};

/// The work of an epoch, in order. It strides across the corpus, so that a sorted corpus does not
/// end on one topic. A piece's random choices follow from its number alone.
class Pieces {
 public:
  Pieces(const Corpus& corpus, Cut cut, Random random, std::size_t most_workers)
      : corpus_(corpus),
        random_(random),
        length_(cut.chunk_length),
        piece_length_(length_ * cut.chunks_in_piece),
        chunks_(corpus.chunk_count(length_)),
        count_((chunks_ + cut.chunks_in_piece - 1) / cut.chunks_in_piece),
        workers_(std::clamp<std::uint64_t>(count_ / cut.pieces_per_worker, 1,
                                           std::min(most_workers, cut.most_workers))),
        first_(random.below(chunks_)),
        stride_(covering_stride(chunks_, 0.3819660112501)) {}

  [[nodiscard]] const Corpus& corpus() const { return corpus_; }
  [[nodiscard]] std::size_t chunk_length() const { return length_; }
  [[nodiscard]] std::size_t piece_length() const { return piece_length_; }
  [[nodiscard]] std::uint64_t count() const { return count_; }
  /// How many may train at once.
  [[nodiscard]] std::uint64_t workers() const { return workers_; }
  [[nodiscard]] Random random(std::uint64_t piece) const { return random_.fork(piece); }

  /// Calls `visit(index)` for each chunk of a piece.
  template <class Visit>
  void for_chunks(std::uint64_t piece, const Visit& visit) const {
    const auto start = [&](Uint128 number) { return number * chunks_ / count_; };
    for (Uint128 place = start(piece), end = start(piece + 1); place < end; ++place)
      visit(static_cast<std::uint64_t>((first_ + place * stride_) % chunks_));
  }

  /// Calls `visit(number, words)` for each whole text that begins in a piece.
  template <class Visit>
  void for_texts(std::uint64_t piece, std::vector<WordId>& buffer, const Visit& visit) const {
    for_chunks(piece, [&](std::uint64_t index) {
      auto [number, ids] = corpus_.read_texts(index, length_, buffer);
      for (auto first = ids.begin(); first != ids.end(); ++number) {
        const auto end = std::find(first, ids.end() - 1, kSentenceEnd);
        visit(number, std::span(first, end));
        first = end + 1;
      }
    });
  }

 private:
  const Corpus& corpus_;
  Random random_;
  std::size_t length_;
  std::size_t piece_length_;
  std::uint64_t chunks_;
  std::uint64_t count_;
  std::uint64_t workers_;
  std::uint64_t first_;
  std::uint64_t stride_;
};

}  // namespace zipfvec
