#include "search/ranking.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "kernels/dispatch.h"

namespace zipfvec {
namespace {

template <class Visit>
void for_entries(const SparseRows& rows, std::size_t row, std::size_t columns, const Visit& visit) {
  for (auto at = rows.starts[row]; at < rows.starts[row + 1]; ++at) {
    const auto column = static_cast<std::size_t>(rows.columns[at]);
    if (column < columns) visit(column, rows.values[at]);
  }
}

void require_rows(const SparseRows& rows) {
  if (!rows.starts.empty() &&
      (rows.starts[0] != 0 || !std::ranges::is_sorted(rows.starts) ||
       rows.starts.back() > std::ssize(rows.columns) || rows.columns.size() != rows.values.size()))
    throw Error("a sparse table is malformed");
}

/// One thread's scores for a group of questions.
class Ranker {
 public:
  Ranker(const Ranking& ranking, std::size_t group)
      : kernels_(chosen_kernels()),
        ranking_(ranking),
        items_(ranking.biases.size()),
        scores_(group, items_),
        tile_(kItemsAtOnce, group),
        sums_(ranking.sparse.size(), items_),
        touched_(ranking.sparse.size()) {}

  void score_densely(std::size_t first, std::size_t count) {
    std::vector<Matrix> columns;
    for (const DenseTerm& term : ranking_.dense) {
      const Matrix& queries = columns.emplace_back(term.queries.columns, count);
      for (std::size_t at = 0; at < count * queries.rows; ++at)
        queries.row(at % queries.rows)[at / queries.rows] = term.queries.row(first)[at];
    }
    for (std::size_t item = 0; item < items_; item += kItemsAtOnce) {
      const std::size_t size = std::min(kItemsAtOnce, items_ - item);
      for (std::size_t index = 0; index < columns.size(); ++index) {
        const MatrixView rows = ranking_.dense[index].items;
        kernels_.multiply({rows.row(item), rows.stride, 1, columns[index].data,
                           columns[index].stride, tile_.data, tile_.stride, size, count,
                           rows.columns, index > 0 ? 1.0F : 0.0F, 1});
      }
      for (std::size_t question = 0; question < count; ++question) {
        for (std::size_t at = 0; at < size; ++at)
          scores_.row(question)[item + at] = ranking_.biases[item + at] + tile_.row(at)[question];
      }
    }
  }

  /// `place` is the question's among those that were scored densely.
  void answer(std::size_t question, std::size_t place, const Answers& answers) {
    float* const scores = scores_.row(place);
    const std::size_t terms = ranking_.sparse.size();
    for (std::size_t term = 0; term < terms; ++term) add_term(term, question, scores);
    choose_best(scores, answers.topn);
    for (std::size_t at = question * answers.topn; const auto& [cost, item] : best_) {
      for (std::size_t term = 0; ranking_.features != nullptr && term < terms; ++term)
        ranking_.features[at * terms + term] = item < 0 ? 0 : sums_.row(term)[item];
      answers.rows[at] = item;
      answers.scores[at++] = -cost;
    }
  }

 private:
  static constexpr std::size_t kItemsAtOnce = 96;

  void add_term(std::size_t index, std::size_t question, float* scores) {
    const SparseTerm& term = ranking_.sparse[index];
    float* const sums = sums_.row(index);
    std::vector<std::size_t>& touched = touched_[index];
    for (const std::size_t item : touched) sums[item] = 0;
    touched.clear();
    const auto add = [&](std::size_t item, float value) {
      if (sums[item] == 0 && value != 0) touched.push_back(item);
      sums[item] += value;
    };
    if (term.table.starts.empty()) {
      for_entries(term.asked, question, items_, add);
    } else {
      for_entries(term.asked, question, term.table.starts.size() - 1,
                  [&](std::size_t row, float weight) {
                    for_entries(term.table, row, items_,
                                [&](std::size_t item, float value) { add(item, weight * value); });
                  });
    }
    for (const std::size_t item : touched) {
      if (term.knee > 0) sums[item] = std::log(1 + sums[item] / term.knee);
      scores[item] += term.weight * sums[item];
    }
  }

  void choose_best(const float* scores, std::size_t count) {
    best_.assign(count, {-kLowestScore, -1});  // A heap, with the worst on top.
    float bar = kLowestScore;
    for (std::size_t item = 0; item < items_; ++item) {
      if (!(scores[item] > bar)) continue;
      std::ranges::pop_heap(best_);
      best_.back() = {-scores[item], item};
      std::ranges::push_heap(best_);
      bar = -best_.front().first;
    }
    std::ranges::sort(best_);
  }

  const Kernels& kernels_;
  const Ranking& ranking_;
  std::size_t items_;
  Matrix scores_, tile_, sums_;
  std::vector<std::vector<std::size_t>> touched_;
  std::vector<std::pair<float, std::int64_t>> best_;
};

}  // namespace

void rank_items(const Ranking& ranking, const Answers& answers, const ThreadPool& pool) {
  for (const auto& [queries, items] : ranking.dense) {
    if (queries.rows != ranking.questions || queries.columns != items.columns ||
        (queries.rows > 1 && queries.stride != queries.columns) ||
        items.rows != ranking.biases.size())
      throw Error("the questions do not match the vectors");
  }
  for (const SparseTerm& term : ranking.sparse) {
    if (term.asked.starts.size() != ranking.questions + 1)
      throw Error("a term does not match the questions");
    require_rows(term.asked);
    require_rows(term.table);
  }
  if (ranking.questions == 0 || answers.topn == 0) return;
  const std::size_t group =
      std::min<std::size_t>(ranking.questions, ranking.biases.size() < 1 << 18 ? 64 : 32);
  const std::size_t groups = (ranking.questions + group - 1) / group;
  std::atomic<std::size_t> next{0};
  const auto work = [&](const PoolThread& thread) {
    Ranker ranker(ranking, group);
    for (std::size_t first = 0; (first = next++ * group) < ranking.questions;) {
      thread.throw_if_cancelled();
      const std::size_t count = std::min(group, ranking.questions - first);
      ranker.score_densely(first, count);
      for (std::size_t place = 0; place < count; ++place)
        ranker.answer(first + place, place, answers);
    }
  };
  const std::atomic<bool> never{false};
  if (groups == 1) return work({0, never});
  ThreadPool{static_cast<int>(std::min<std::size_t>(groups, pool.threads)), pool.poll}.run(work);
}

}  // namespace zipfvec
