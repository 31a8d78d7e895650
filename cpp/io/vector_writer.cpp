#include "io/vector_writer.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <string>
#include <vector>

#include "base/error.h"

namespace zipfvec {
namespace {

static_assert(std::endian::native == std::endian::little, "binary files are little-endian");

// Equals printf's "%f": a float times 10^6 is exact in a double, and nearbyint rounds ties to even.
char* write_six_decimals(char* at, char* end, float value) {
  if (!(std::abs(value) < 1e9F))
    return std::to_chars(at, end, value, std::chars_format::fixed, 6).ptr;
  if (std::signbit(value)) *at++ = '-';
  const auto millionths = static_cast<std::uint64_t>(std::nearbyint(std::abs(double{value}) * 1e6));
  char* const point = std::to_chars(at, end, millionths / 1'000'000).ptr;
  at = std::to_chars(point, end, 1'000'000 + millionths % 1'000'000).ptr;
  *point = '.';
  return at;
}

void append_row(std::string_view key, std::span<const float> row, VectorFormat format,
                std::string& out) {
  out.append(key).push_back(' ');
  if (format == VectorFormat::binary) {
    out.append(reinterpret_cast<const char*>(row.data()), row.size_bytes());
  } else {
    std::array<char, 64> digits{};
    char* const end = digits.data() + digits.size() - 1;
    for (const float value : row) {
      char* at = format == VectorFormat::text ? write_six_decimals(digits.data(), end, value)
                                              : std::to_chars(digits.data(), end, value).ptr;
      *at++ = ' ';
      out.append(digits.data(), at);
    }
    if (format == VectorFormat::exact_text) out.pop_back();
  }
  out.push_back('\n');
}

}  // namespace

void write_vector_header(std::size_t rows, std::size_t columns, const Sink& sink) {
  sink(concat(rows, ' ', columns, '\n'));
}

void write_vector_rows(const KeyOfRow& key, MatrixView vectors, VectorFormat format,
                       const ThreadPool& pool, const Sink& sink) {
  const std::size_t grain = 1 + 100'000 / (vectors.columns + 1);
  std::vector<std::string> pieces(2 * static_cast<std::size_t>(std::min(pool.threads, 16)));
  for (std::size_t first = 0; first < vectors.rows; first += grain * pieces.size()) {
    const std::size_t count = std::min(grain * pieces.size(), vectors.rows - first);
    pool.for_ranges(count, grain, [&](std::size_t begin, std::size_t end) {
      std::string piece = std::move(pieces[begin / grain]);  // Off its neighbours' cache line.
      for (std::size_t row = first + begin; row < first + end; ++row) {
        append_row(key(row), {vectors.row(row), vectors.columns}, format, piece);
      }
      pieces[begin / grain] = std::move(piece);
    });
    for (auto& piece : pieces) {
      sink(piece);
      piece.clear();
    }
  }
}

}  // namespace zipfvec
