#include "search/nearest.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "kernels/dispatch.h"

namespace zipfvec {
namespace {

constexpr std::size_t kRowsAtOnce = 192;
constexpr float kNever = -std::numeric_limits<float>::infinity();

struct Hit {
  float score;
  std::int64_t row;

  /// Whether this one is the better.
  bool operator<(const Hit& other) const {
    return score != other.score ? score > other.score : row < other.row;
  }
};

/// A block of rows, projected on one vector.
struct Block {
  std::array<float, kRowsAtOnce> dots;
  std::array<float, kRowsAtOnce> scales;  ///< One over each row's length.

  Block(const Kernels& kernels, MatrixView rows, const float* query) {
    kernels.project(
        {rows.data, rows.rows, rows.columns, rows.stride, query, dots.data(), scales.data()});
    for (std::size_t row = 0; row < rows.rows; ++row) {
      double square = scales[row];
      if (!(square > 1e-30 && square < 1e30)) {  // Out of a float's range.
        square = 0;
        for (const double value : std::span(rows.row(row), rows.columns)) square += value * value;
      }
      scales[row] = square > 1e-76 ? static_cast<float>(1 / std::sqrt(square)) : 0;
    }
  }
};

/// The best rows so far, for some of the questions.
class Search {
 public:
  Search(const Questions& questions, std::size_t first, std::size_t count, std::size_t topn)
      : kernels_(chosen_kernels()),
        questions_(questions),
        first_(first),
        terms_(questions.terms.rows / questions.count),
        topn_(topn),
        bars_(count, kNever),
        hits_(count) {
    if (is_single()) return;
    columns_ = Matrix(questions.terms.columns, terms_ * count);
    products_ = Matrix(kRowsAtOnce, terms_ * count);
    for (std::size_t at = 0; at < columns_.columns; ++at) {
      const float* const term =
          questions.terms.row(at / count * questions.count + first + at % count);
      for (std::size_t depth = 0; depth < columns_.rows; ++depth)
        columns_.row(depth)[at] = term[depth];
    }
  }

  void scan(MatrixView rows, std::size_t first_row) {
    Block block(kernels_, rows, questions_.terms.row(first_));
    if (!is_single()) {
      kernels_.multiply({rows.data, rows.stride, 1, columns_.data, columns_.stride, products_.data,
                         products_.stride, rows.rows, columns_.columns, rows.columns, 0, 1});
    }
    const std::size_t count = bars_.size();
    for (std::size_t row = 0; row < rows.rows; ++row) {
      float* const scores = is_single() ? &block.dots[row] : products_.row(row);
      float scale = block.scales[row];
      if (questions_.positives > 0) multiply_cosines(scores, std::exchange(scale, 1));
      for (std::size_t at = 0;
           (at = kernels_.find_above(scores, scale, bars_.data(), at, count)) < count; ++at)
        offer(at, {scale * scores[at], static_cast<std::int64_t>(first_row + row)});
    }
  }

  void free_scratch() { columns_ = products_ = {}; }

  void absorb(const Search& other) {
    for (std::size_t at = 0; at < hits_.size(); ++at)
      hits_[at].insert(hits_[at].end(), other.hits_[at].begin(), other.hits_[at].end());
  }

  void write(const Answers& answers) {
    for (std::size_t at = 0; at < hits_.size(); ++at) {
      std::sort(hits_[at].begin(), hits_[at].end());
      hits_[at].resize(topn_, {kNever, -1});
      for (std::size_t place = (first_ + at) * topn_; const auto [score, row] : hits_[at]) {
        answers.rows[place] = row;
        answers.scores[place++] =
            questions_.positives > 0 || row < 0 ? score : std::clamp(score, -1.0F, 1.0F);
      }
    }
  }

 private:
  [[nodiscard]] bool is_single() const { return terms_ * bars_.size() == 1; }

  void multiply_cosines(float* dots, float scale) const {
    const std::size_t count = bars_.size();
    for (std::size_t at = 0; at < count; ++at) {
      std::array products{1.0F, 1.0F};
      for (std::size_t term = 0; term < terms_; ++term)
        products[term < questions_.positives ? 0 : 1] *= (1 + scale * dots[term * count + at]) / 2;
      dots[at] = products[0] / (products[1] + 1e-6F);
    }
  }

  void offer(std::size_t at, Hit hit) {
    const std::size_t each = questions_.excluded.size() / questions_.count;
    const auto excluded = questions_.excluded.subspan((first_ + at) * each, each);
    const std::int64_t label = questions_.labels.empty() ? hit.row : questions_.labels[hit.row];
    if (std::ranges::find(excluded, label) != excluded.end()) return;
    std::vector<Hit>& heap = hits_[at];  // The worst is on top.
    if (heap.size() == topn_) {
      std::pop_heap(heap.begin(), heap.end());
      heap.pop_back();
    }
    heap.push_back(hit);
    std::push_heap(heap.begin(), heap.end());
    if (heap.size() == topn_) bars_[at] = heap.front().score;
  }

  const Kernels& kernels_;
  const Questions& questions_;
  std::size_t first_;
  std::size_t terms_;
  std::size_t topn_;
  Matrix columns_;
  Matrix products_;
  std::vector<float> bars_;
  std::vector<std::vector<Hit>> hits_;
};

}  // namespace

void find_nearest(MatrixView rows, const Questions& questions, const Answers& answers,
                  const ThreadPool& pool) {
  if (questions.count == 0 || answers.topn == 0) return;
  constexpr std::size_t kHitsAtOnce = std::size_t{1} << 20, kWorthAThread = std::size_t{1} << 21;
  const std::size_t width = std::clamp<std::size_t>(kHitsAtOnce / answers.topn, 1, 256);
  const std::size_t groups = (questions.count + width - 1) / width;
  // Threads share out the questions, and the rows too if the questions are few.
  const std::size_t work = rows.rows * rows.columns * questions.terms.rows;
  const std::size_t threads = std::clamp<std::size_t>(work / kWorthAThread, 1, pool.threads);
  const std::size_t parts = groups < 8 * threads ? threads : 1;
  std::vector<std::optional<Search>> searches(groups * parts);
  const auto run = [&](std::size_t task, const PoolThread& thread) {
    const std::size_t first = task / parts * width, part = task % parts;
    Search& search = searches[task].emplace(questions, first,
                                            std::min(width, questions.count - first), answers.topn);
    const std::size_t end = rows.rows * (part + 1) / parts;
    for (std::size_t row = rows.rows * part / parts; row < end; row += kRowsAtOnce) {
      thread.throw_if_cancelled();
      search.scan(rows.slice(row, std::min(kRowsAtOnce, end - row)), row);
    }
    if (parts > 1) return search.free_scratch();
    search.write(answers);
    searches[task].reset();
  };
  if (work < kWorthAThread) {
    const std::atomic<bool> never{false};
    for (std::size_t task = 0; task < searches.size(); ++task) run(task, {0, never});
  } else {
    ThreadPool{static_cast<int>(threads), pool.poll}.for_each(searches.size(), run);
  }
  for (std::size_t task = 0; parts > 1 && task < searches.size(); task += parts) {
    for (std::size_t part = 1; part < parts; ++part) searches[task]->absorb(*searches[task + part]);
    searches[task]->write(answers);
  }
}

void find_cosines(MatrixView rows, const float* query, float* cosines) {
  const Kernels& kernels = chosen_kernels();
  for (std::size_t first = 0; first < rows.rows; first += kRowsAtOnce) {
    const std::size_t count = std::min(kRowsAtOnce, rows.rows - first);
    const Block block(kernels, rows.slice(first, count), query);
    for (std::size_t row = 0; row < count; ++row)
      cosines[first + row] = std::clamp(block.dots[row] * block.scales[row], -1.0F, 1.0F);
  }
}

}  // namespace zipfvec
