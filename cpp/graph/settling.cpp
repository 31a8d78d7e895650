#include "graph/settling.h"

#include <algorithm>
#include <cmath>

#include "base/prefetch.h"
#include "kernels/dispatch.h"
#include "noise/unigram_table.h"

namespace zipfvec {
namespace {

/// A moving node sees the others as they were when the round began, so threads change nothing.
constexpr std::size_t kSettlingRounds = 16;

/// One thread's work on one node at a time.
class Settler {
 public:
  Settler(const Settling& job, const std::array<Matrix, 2>& earlier, std::span<const WordId> places,
          const std::array<UnigramTable, 2>& rivals)
      : job_(job),
        earlier_(earlier),
        places_(places),
        rivals_(rivals),
        change_(earlier[0].columns) {}

  void train(std::size_t place, std::size_t round, const std::array<MatrixView, 2>& moved) {
    const WordId node = job_.nodes[place];
    const float share = job_.changes[place], pace = std::sqrt(share);
    const auto in_all =
        static_cast<std::size_t>(std::ceil(share * static_cast<float>(job_.visits)));
    // The rounds' shares are rounded up, so that a node with one visit has it at the full rate.
    const auto before = [&](std::size_t own) {
      return (in_all * own + kSettlingRounds - 1) / kSettlingRounds;
    };
    const std::size_t visits = before(round + 1) - before(round);
    if (visits == 0) return;
    const std::size_t length = job_.window + 1;
    Random random = Random(job_.seed).fork(node).fork(round);
    walks_.clear();
    for (std::size_t walk = 0; walk < 2 * visits; ++walk)
      walks_.push_back({node, random.fork(walk)});
    steps_.resize(walks_.size() * length), sizes_.resize(walks_.size());
    job_.forward.walk(std::span(walks_).first(visits), length, steps_.data(), sizes_.data());
    job_.backward.walk(std::span(walks_).last(visits), length, &steps_[visits * length],
                       &sizes_[visits]);

    // An output is noise for the others as often as the noise has it, not as the walks do.
    const std::array noise_weights{1.0, job_.noise[node] / std::max(job_.shares[node], 1e-30)};
    for (std::size_t side = 0; side < 2; ++side) {
      gather(visits, 1 - side, random);
      for (std::size_t visit = 0; visit < visits; ++visit) {
        const double done =
            static_cast<double>(before(round) + visit) / static_cast<double>(in_all);
        step(moved[side].row(place), visit, static_cast<float>(noise_weights[side]),
             static_cast<float>(job_.rate * pace * (1 - done)));
      }
    }
  }

 private:
  /// The rows that each visit meets: its company, and then the noise that they share.
  void gather(std::size_t visits, std::size_t side, Random& random) {
    noise_.resize(visits * job_.negative);
    rivals_[1 - side].draw(random, noise_);
    others_.clear(), rows_.clear(), starts_.assign(1, 0);
    for (std::size_t visit = 0; visit < visits; ++visit) {
      const std::size_t reach = 1 + random.below(job_.window);
      for (const std::size_t walk : {visit, visits + visit}) {
        const WordId* const first = &steps_[walk * (job_.window + 1)];
        others_.insert(others_.end(), first + 1,
                       first + std::min<std::size_t>(sizes_[walk], reach + 1));
      }
      const WordId* const noise = &noise_[visit * job_.negative];
      others_.insert(others_.end(), noise, noise + job_.negative);
      starts_.push_back(others_.size());
    }
    for (const WordId other : others_) {
      const WordId place = places_[other];
      rows_.push_back(place > 0 ? earlier_[side].row(place - 1) : job_.tables[side].row(other));
    }
  }

  void step(float* row, std::size_t visit, float noise_weight, float rate) {
    constexpr float kMostExponent = 30;
    constexpr std::size_t kRowsAhead = 6;
    // A step that would move the scores by more than this is cut, since it could overshoot.
    constexpr float kMostMove = 1;
    const std::size_t first = starts_[visit], count = starts_[visit + 1] - first;
    const std::size_t near = count - job_.negative;
    float move = 0;
    slopes_.clear();
    for (std::size_t at = first; at < first + count; ++at) {
      prefetch_row(rows_[std::min(at + kRowsAhead, rows_.size() - 1)], change_.size());
      float score = 0, square = 0;
      kernels_.project({rows_[at], 1, change_.size(), 0, row, &score, &square});
      const float chance = 1 / (1 + std::exp(std::clamp(-score, -kMostExponent, kMostExponent)));
      slopes_.push_back(slopes_.size() < near ? 1 - chance
                                              : -noise_weight * static_cast<float>(near) * chance);
      move = std::max(move, rate * std::abs(slopes_.back()) * square);
    }
    kernels_.sum_rows({&rows_[first], slopes_.data(), count, change_.size()}, change_.data());
    const float size = rate / std::max(1.0F, move / kMostMove);
    for (const float change : change_) *row++ += size * change;
  }

  const Settling& job_;
  const Kernels& kernels_ = chosen_kernels();
  const std::array<Matrix, 2>& earlier_;
  std::span<const WordId> places_;
  const std::array<UnigramTable, 2>& rivals_;
  std::vector<Walker::Walk> walks_;
  std::vector<WordId> steps_, noise_, others_;
  std::vector<std::size_t> starts_;
  std::vector<std::uint32_t> sizes_;
  std::vector<float*> rows_;
  std::vector<float> slopes_, change_;
};

}  // namespace

void Settling::run(const std::array<MatrixView, 2>& moved, const ThreadPool& pool) const {
  std::vector<WordId> places(shares.size());  // From 1, or 0 for a node that stays.
  for (WordId place = 0; const WordId node : nodes) places[node] = ++place;
  const std::array rivals{UnigramTable(noise), UnigramTable(shares)};
  const std::size_t columns = moved[0].columns;
  const std::array earlier{Matrix(nodes.size(), columns), Matrix(nodes.size(), columns)};
  for (std::size_t round = 0; round < kSettlingRounds; ++round) {
    for (std::size_t side = 0; side < 2; ++side) {
      for (std::size_t place = 0; place < nodes.size(); ++place)
        std::copy_n(moved[side].row(place), columns, earlier[side].row(place));
    }
    pool.for_ranges(nodes.size(), 64, [&](std::size_t begin, std::size_t end) {
      Settler settler(*this, earlier, places, rivals);
      for (std::size_t place = begin; place < end; ++place) settler.train(place, round, moved);
    });
  }
}

}  // namespace zipfvec
