#include "io/text_vectors.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <utility>

#include "base/decimal.h"
#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"

namespace zipfvec {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

/// Takes fields off the end of a line, each with the one separator before it.
struct Fields {
  std::string_view rest;
  bool is_spaced_freely = false;  ///< Whether fields were apart by other than one space.

  std::optional<double> pop_number() {
    const std::size_t size = rest.size();
    while (!rest.empty() && is_space(rest.back())) rest.remove_suffix(1);
    std::size_t start = rest.size();
    while (start > 0 && !is_space(rest[start - 1])) --start;
    if (start == 0) return std::nullopt;
    is_spaced_freely |= rest.size() != size || rest[start - 1] != ' ';
    const std::string_view field = rest.substr(start);
    rest = rest.substr(0, start - 1);
    return parse_number<double>(field);
  }
};

/// The key, if the row is a word and short decimals with one space before each. It takes one pass.
template <class Number>
std::optional<std::string_view> parse_usual_row(std::string_view rest, std::span<Number> row) {
  const std::string_view key(rest.begin(), std::ranges::find_if(rest, is_space));
  rest.remove_prefix(key.size());
  for (Number& number : row) {
    if (!rest.starts_with(' ')) return std::nullopt;
    rest.remove_prefix(1);
    const auto value = take_short_decimal(rest);
    if (!value) return std::nullopt;
    number = static_cast<Number>(*value);  // Under 2^53 times 1e22, so finite as a float too.
  }
  return rest.empty() ? std::optional(key) : std::nullopt;
}

/// Whether a field starts as a number with a point does, whatever follows.
bool starts_as_decimal(std::string_view field) {
  const std::size_t point = field.find_first_not_of("+-0123456789");
  return point < field.size() - 1 && field[point] == '.' && field[point + 1] >= '0' &&
         field[point + 1] <= '9';
}

/// Whether a key holds a row, as where a file without a last line break was joined to another.
/// That row's last number may run into the next row's key.
bool holds_row(std::string_view key, std::size_t columns) {
  std::size_t decimals = 0;
  for (std::size_t at = key.find_first_not_of(kSpaces); at != kNone;) {
    const std::size_t end = std::min(key.find_first_of(kSpaces, at), key.size());
    decimals += starts_as_decimal(key.substr(at, end - at)) ? 1 : 0;
    at = key.find_first_not_of(kSpaces, end);
  }
  return decimals >= std::clamp<std::size_t>(columns, 2, 4);
}

/// Reads the numbers from the right, so that a key may hold spaces. That key is what is left.
template <class Number>
Fields parse_row(const Line& line, std::span<Number> row) {
  if (const auto key = parse_usual_row(line.text, row)) return {*key};
  Fields fields{line.text};
  std::size_t missing = row.size();
  bool is_finite = true;
  for (; missing > 0; --missing) {
    const auto value = fields.pop_number();
    if (!value) break;
    is_finite &= std::isfinite(row[missing - 1] = static_cast<Number>(*value));
  }
  // A key such as "route 66" cannot be told from a row with a number too many.
  Fields key{fields.rest};
  const bool surplus = std::isfinite(key.pop_number().value_or(NAN)) && !trim(key.rest).empty();
  if (missing > 0 || surplus) {
    throw Error("line ", line.number, " should hold a key and ", row.size(),
                " numbers, but ends in ", count_trailing_numbers(line.text), ": ",
                quote(line.text));
  }
  if (holds_row(fields.rest, row.size()))
    throw Error("line ", line.number,
                " holds two rows, so put a line break between them: ", quote(line.text));
  if (!is_finite) refuse_not_finite(fields.rest);
  return fields;
}

/// Returns whether any row is spaced freely.
template <class Number>
bool add_rows(std::span<const Line> lines, GrowingTable& table, const ThreadPool& pool) {
  const std::size_t first = table.keys.size(), columns = table.shape.columns;
  for (const Line& line : lines) {
    if (line.text.size() >= 2 * columns) continue;
    std::vector<Number> row(columns);  // Too short, so it is refused before the block is allocated.
    parse_row<Number>(line, row);
  }
  auto* const block = reinterpret_cast<Number*>(table.add_block(lines.size()));
  table.keys.resize(first + lines.size());
  std::atomic<bool> is_spaced_freely = false;
  pool.for_ranges(lines.size(), 256, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) {
      const Fields fields = parse_row<Number>(lines[row], {block + row * columns, columns});
      if (fields.rest.size() > kMaxTokenBytes) refuse_long_row(first + row);
      table.keys[first + row] = fields.rest;
      if (fields.is_spaced_freely) is_spaced_freely = true;
    }
  });
  return is_spaced_freely;
}

/// White space around keys belongs to them, unless it is how the whole file is laid out.
/// Returns whether that is in doubt.
bool drop_padding(std::vector<std::string>& keys, bool is_spaced_freely) {
  const auto is_padded = [](const std::string& key) {
    return !trim(key).empty() && trim(key) != key;
  };
  if (!is_spaced_freely && (keys.size() < 2 || !std::ranges::all_of(keys, is_padded))) return false;
  for (std::string& key : keys) {
    if (is_padded(key)) key = std::string(trim(key));
  }
  return !is_spaced_freely;
}

}  // namespace

Lines::Lines(std::string_view head) {
  if (head.find('\n') == kNone && head.find('\r') != kNone) line_end_ = '\r';
}

std::optional<Line> Lines::next(std::string_view& rest, bool is_all) {
  while (!rest.empty()) {
    const std::size_t end = std::min(rest.find(line_end_), rest.size());
    if (end == rest.size() && !is_all) break;
    const std::string_view text = rest.substr(0, rest.substr(0, end).find_last_not_of(kSpaces) + 1);
    rest.remove_prefix(std::min(end + 1, rest.size()));
    ++number_;
    if (text.empty()) continue;
    const std::size_t before = std::exchange(last_taken_, number_);
    return Line{text, number_, number_ > before + 1};
  }
  return std::nullopt;
}

std::size_t count_trailing_numbers(std::string_view line) {
  std::size_t count = 0;
  for (Fields fields{line}; fields.pop_number();) ++count;
  return count;
}

VectorTable read_text_rows(Unread& unread, Lines lines, GrowingTable table,
                           const ThreadPool& pool) {
  constexpr std::size_t kLongestNumber = 400;
  const bool gives_doubles = table.row_bytes == table.shape.columns * sizeof(double);
  bool is_spaced_freely = false;
  std::size_t first_blank_line = 0;
  do {
    std::vector<Line> rows;
    for (std::optional<Line> line;
         table.wants_more(rows.size()) && (line = lines.next(unread.bytes, unread.is_all));) {
      if (line->follows_blank && first_blank_line == 0) first_blank_line = line->number - 1;
      rows.push_back(*line);
    }
    is_spaced_freely |=
        gives_doubles ? add_rows<double>(rows, table, pool) : add_rows<float>(rows, table, pool);
    if (table.wants_more(0) &&
        unread.bytes.size() > kMaxTokenBytes + kLongestNumber * table.shape.columns)
      refuse_long_row(table.keys.size());
  } while (table.wants_more(0) && unread.extend());
  const bool lost_padding = drop_padding(table.keys, is_spaced_freely);
  VectorTable finished = table.finish("");
  finished.lost_padding = lost_padding;
  finished.first_blank_line = is_spaced_freely ? 0 : first_blank_line;
  return finished;
}

}  // namespace zipfvec
