#include "io/vector_reader.h"

#include <algorithm>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "io/binary_vectors.h"
#include "io/signature.h"
#include "io/text_vectors.h"

namespace zipfvec {
namespace {

std::optional<VectorShape> parse_header(std::string_view line) {
  line = trim(line);
  const std::size_t gap = std::min(line.find_first_of(kSpaces), line.size());
  const auto rows = parse_number<std::size_t>(line.substr(0, gap));
  const auto columns = parse_number<std::size_t>(trim(line.substr(gap)));
  if (!rows || !columns || *rows == kAllRows) return std::nullopt;
  return VectorShape{*rows, *columns};
}

/// How many of the first few rows are a key and numbers in decimal, and how many are not.
std::pair<int, int> count_text_rows(Lines lines, std::string_view rest) {
  int text = 0, other = 0;
  for (std::optional<Line> line; text + other < 8 && (line = lines.next(rest));) {
    const std::string_view numbers =
        line->text.substr(std::min(line->text.find(' '), line->text.size()));
    const bool printable = std::ranges::none_of(
        numbers, [](char byte) { return static_cast<unsigned char>(byte) < '\t'; });
    ++(printable && count_trailing_numbers(line->text) > 0 ? text : other);
  }
  return {text, other};
}

/// Whether bytes that no number has follow the first key.
bool has_binary_row(std::string_view rest, std::size_t columns) {
  const std::string_view row =
      rest.substr(std::min(rest.find(' '), rest.size()), 1 + columns * sizeof(float));
  return row.size() > columns * sizeof(float) && !std::ranges::all_of(row, [](char byte) {
           return is_space(byte) || (byte >= ' ' && byte <= '~');
         });
}

VectorShape read_shape(Lines& lines, std::string_view& rest, VectorLayout layout) {
  Lines after = lines;
  std::string_view below = rest;
  const auto first = after.next(below);
  if (!first) throw Error("the file is empty");
  const auto header = parse_header(first->text);
  const std::size_t numbers = count_trailing_numbers(first->text);
  if (!header && (numbers == 0 || first->text.find('\0') != std::string_view::npos)) {
    throw Error("this is not a vector file: line ", first->number,
                " should be 'rows dimension', or a key and its numbers, not ", quote(first->text));
  }
  if (!header && (layout.has_header || layout.binary)) {
    throw Error("line ", first->number, " should be the header 'rows dimension', not ",
                quote(first->text), "; for GloVe's text, which has none, ",
                layout.binary ? "leave out binary=True and " : "", "pass no_header=True");
  }
  VectorShape shape{kAllRows, numbers};
  if (header && layout.has_header) {
    shape = *header;
    lines = after;
    rest = below;
  } else if (const auto second = after.next(below);
             header && (layout.binary || (second && count_trailing_numbers(second->text) != 1))) {
    throw Error("line ", first->number, " is a header, so do not pass no_header=True");
  }
  if (shape.columns == 0 || shape.columns > kMaxDimension)
    throw Error("the dimension must be from 1 to ", kMaxDimension, ", not ", shape.columns);
  return shape;
}

VectorTable read_rows(Unread& unread, VectorLayout layout, const ThreadPool& pool) {
  unread.bytes = without_bom(unread.bytes);
  Lines lines(unread.bytes);
  const VectorShape shape = read_shape(lines, unread.bytes, layout);
  const auto [text_rows, other_rows] = count_text_rows(lines, unread.bytes);
  if (layout.binary) {
    if (text_rows > other_rows) throw Error("this is word2vec's text format: pass binary=False");
    return read_binary_rows(unread, {shape, layout}, pool);
  }
  const bool looks_binary =
      layout.has_header && text_rows < other_rows && has_binary_row(unread.bytes, shape.columns);
  try {
    return read_text_rows(unread, lines, {shape, layout}, pool);
  } catch (const Error&) {
    if (looks_binary) throw Error("this is word2vec's binary format: pass binary=True");
    throw;
  }
}

}  // namespace

VectorTable read_vectors(const Tap& tap, const std::string& name, VectorLayout layout,
                         const ThreadPool& pool) {
  Unread unread(tap);
  constexpr std::size_t kHeadBytes = std::size_t{1} << 22;  // More than the longest first row.
  while (unread.bytes.size() < kHeadBytes && unread.extend()) {
  }
  refuse_known_format(unread.bytes, name);
  try {
    return read_rows(unread, layout, pool);
  } catch (const MemoryError&) {
    throw;
  } catch (const CutShortError& error) {
    throw CutShortError(name, ": ", error.what());
  } catch (const Error& error) {
    throw Error(name, ": ", error.what());
  }
}

}  // namespace zipfvec
