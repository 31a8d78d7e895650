#pragma once

#include <cstdint>
#include <span>

#include "base/matrix.h"
#include "base/parallel.h"

// The one exact search. Rows need no alignment or padding, and their lengths are measured as they
// are read, so there is no cache to go stale. A zero row has the cosine 0.

namespace zipfvec {

/// A question is one unit vector, scored by cosine; or else several, scored by Levy and Goldberg's
/// 3CosMul. Term t of question q is row `t * count + q`.
struct Questions {
  MatrixView terms;
  std::size_t count;
  /// For 3CosMul, how many of a question's terms count for a row. The rest count against it.
  std::size_t positives = 0;
  /// For each question in turn, equally many labels that are no answer to it.
  std::span<const std::int64_t> excluded = {};
  /// Each row's label. Empty for the rows' numbers.
  std::span<const std::int64_t> labels = {};
};

/// For each question in turn, `topn` rows by falling score; of equal scores, the earlier row first.
/// Where there are too few, -1 and minus infinity stand for the rest.
struct Answers {
  std::size_t topn;
  std::int64_t* rows;
  float* scores;
};

void find_nearest(MatrixView rows, const Questions& questions, const Answers& answers,
                  const ThreadPool& pool);

/// Every row's cosine with a unit vector.
void find_cosines(MatrixView rows, const float* query, float* cosines);

}  // namespace zipfvec
