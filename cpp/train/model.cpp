#include "train/model.h"

#include <bit>

#include "base/error.h"
#include "base/machine.h"
#include "base/random.h"

namespace zipfvec {
namespace {

// A huge page's worth, so that threads seldom wait on the same fault.
std::size_t rows_per_task(MatrixView matrix) {
  return 1 + (std::size_t{1} << 19) / (matrix.stride + 1);
}

}  // namespace

double model_bytes(const Options& options, std::size_t words) {
  const int matrices = 1 + (options.noise_count() > 0 ? 1 : 0) + (options.hs != 0 ? 1 : 0);
  const std::size_t row = padded_width(static_cast<std::size_t>(options.size)) * sizeof(float);
  return matrices * static_cast<double>(words) * static_cast<double>(row);
}

void require_model_memory(const Options& options, std::size_t words) {
  require_memory(model_bytes(options, words), concat(words, " words of dimension ", options.size));
}

void randomize(MatrixView matrix, std::size_t first, double range, std::uint64_t seed,
               const Crew& crew) {
  const Random source(~seed);
  crew.for_ranges(matrix.rows - first, rows_per_task(matrix),
                  [&](std::size_t begin, std::size_t end) {
                    for (std::size_t row = first + begin; row < first + end; ++row) {
                      Random random = source.fork(row);
                      for (float& weight : std::span(matrix.row(row), matrix.columns))
                        weight = random.symmetric() * static_cast<float>(range);
                    }
                  });
}

bool all_finite(MatrixView matrix, const Crew& crew) {
  std::atomic<bool> finite{true};
  crew.for_ranges(matrix.rows, rows_per_task(matrix), [&](std::size_t begin, std::size_t end) {
    // Only an exponent of all ones carries into the sign bit.
    std::uint32_t carries = 0;
    for (std::size_t row = begin; row < end; ++row) {
      for (const float weight : std::span(matrix.row(row), matrix.columns)) {
        carries |= (std::bit_cast<std::uint32_t>(weight) & 0x7F80'0000U) + 0x0080'0000U;
      }
    }
    if (carries >> 31 != 0) finite = false;
  });
  return finite;
}

}  // namespace zipfvec
