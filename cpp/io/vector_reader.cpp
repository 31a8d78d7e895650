#include "io/vector_reader.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <span>

#include "base/error.h"
#include "base/limits.h"
#include "base/os/machine.h"
#include "base/text.h"
#include "io/signature.h"

namespace zipfvec {
namespace {

constexpr std::size_t kAll = std::numeric_limits<std::size_t>::max();

struct Line {
  std::string_view text;
  std::size_t number;
};

/// The lines that are not blank, trimmed.
class Lines {
 public:
  explicit Lines(std::string_view bytes) : rest_(bytes) {
    // A file whose first line ends in a lone CR has no other line end.
    const std::size_t end = bytes.find_first_of("\r\n");
    if (end != kAll && bytes[end] == '\r' && bytes.substr(end, 3).find('\n') == kAll)
      line_end_ = '\r';
  }

  std::optional<Line> next() {
    while (!rest_.empty()) {
      const std::size_t end = std::min(rest_.find(line_end_), rest_.size());
      const Line line{trim(rest_.substr(0, end)), ++number_};
      rest_.remove_prefix(std::min(end + 1, rest_.size()));
      if (!line.text.empty()) return line;
    }
    return std::nullopt;
  }
  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
  std::size_t number_ = 0;
  char line_end_ = '\n';
};

std::string_view pop_last_field(std::string_view& text) {
  std::size_t start = text.size();
  while (start > 0 && !is_space(text[start - 1])) --start;
  const std::string_view field = text.substr(start);
  text = trim(text.substr(0, start));
  return field;
}

struct Shape {
  std::size_t rows;
  std::size_t columns;
};

std::optional<Shape> parse_header(std::string_view line) {
  const auto columns = parse_number<std::size_t>(pop_last_field(line));
  const auto rows = parse_number<std::size_t>(line);
  return rows && columns ? std::optional(Shape{*rows, *columns}) : std::nullopt;
}

std::size_t count_trailing_numbers(std::string_view line) {
  for (std::size_t count = 0;; ++count) {
    const std::string_view field = pop_last_field(line);
    if (line.empty() || !parse_number<double>(field)) return count;
  }
}

void require_key(std::string_view key, std::size_t row) {
  if (key.empty() || key.size() > kMaxTokenBytes)
    throw Error("the key of row ", row + 1, " is empty or over the limit of ", kMaxTokenBytes,
                " bytes");
}

void require_finite(std::span<const float> row, std::string_view key) {
  if (!std::ranges::all_of(row, [](float value) { return std::isfinite(value); })) {
    throw Error("the vector of ", quote(key), " is not finite");
  }
}

/// Reads the numbers from the right, so that a key may hold spaces, and returns the key.
std::string_view parse_text_row(const Line& line, std::span<float> row) {
  std::string_view key = line.text;
  std::size_t missing = row.size();
  for (; missing > 0; --missing) {
    const auto value = parse_number<double>(pop_last_field(key));
    if (!value || key.empty()) break;
    row[missing - 1] = static_cast<float>(*value);
  }
  // A key may end in a whole number, as in "route 66", but a fraction there is a number too many.
  std::string_view before = key;
  const std::string_view last = pop_last_field(before);
  const bool surplus = !before.empty() && last.find('.') != kAll && parse_number<double>(last);
  if (missing > 0 || surplus) {
    throw Error("line ", line.number, " should hold a key and ", row.size(),
                " numbers, but ends in ", count_trailing_numbers(line.text), ": ",
                quote(line.text));
  }
  require_finite(row, key);
  return key;
}

VectorTable allocate(std::size_t rows, std::size_t columns) {
  require_memory(static_cast<double>(rows) * static_cast<double>(columns * sizeof(float)),
                 concat(rows, " vectors of dimension ", columns));
  return {std::vector<std::string_view>(rows), columns, Pages(rows * columns * sizeof(float))};
}

[[noreturn]] void refuse_row_count(std::size_t claimed, const std::string& found) {
  throw Error("the header says ", claimed, " rows, but the file holds ", found);
}

VectorTable parse_text(Lines lines, Shape shape, std::size_t limit, const Crew& crew) {
  std::vector<Line> rows;
  for (std::optional<Line> line;
       (rows.size() < limit || limit >= shape.rows) && (line = lines.next());) {
    rows.push_back(*line);
    if (line->text.size() <= 2 * shape.columns) {  // Refused now, before its row is allocated.
      std::vector<float> row(shape.columns);
      parse_text_row(*line, row);
    }
  }
  if (shape.rows != kAll && rows.size() != std::min(limit, shape.rows))
    refuse_row_count(shape.rows, concat(rows.size()));
  VectorTable table = allocate(rows.size(), shape.columns);
  crew.for_ranges(rows.size(), 1024, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) {
      table.keys[row] = parse_text_row(
          rows[row], {table.values.as<float>() + row * shape.columns, shape.columns});
      require_key(table.keys[row], row);
    }
  });
  return table;
}

VectorTable parse_binary(std::string_view rest, Shape shape, std::size_t limit, const Crew& crew) {
  const std::size_t row_bytes = shape.columns * sizeof(float);
  std::vector<std::string_view> keys;
  while (keys.size() < limit || limit >= shape.rows) {
    rest.remove_prefix(std::min(rest.find_first_not_of("\r\n"), rest.size()));
    const std::size_t space = rest.find(' ');
    if (space == kAll || rest.size() - space <= row_bytes) {
      if (!trim(rest).empty())
        refuse_row_count(shape.rows, concat(keys.size(), " and part of another"));
      break;
    }
    require_key(rest.substr(0, space), keys.size());
    keys.push_back(rest.substr(0, space));
    rest.remove_prefix(space + 1 + row_bytes);
  }
  if (keys.size() != std::min(limit, shape.rows)) refuse_row_count(shape.rows, concat(keys.size()));
  VectorTable table = allocate(keys.size(), shape.columns);
  table.keys = std::move(keys);
  crew.for_ranges(table.keys.size(), 8192, [&](std::size_t begin, std::size_t end) {
    for (std::size_t index = begin; index < end; ++index) {
      const std::span row(table.values.as<float>() + index * shape.columns, shape.columns);
      const std::string_view key = table.keys[index];
      std::memcpy(row.data(), key.data() + key.size() + 1, row_bytes);
      require_finite(row, key);
    }
  });
  return table;
}

/// Whether the first rows are a key and numbers in decimal, however many.
bool looks_like_text(Lines lines) {
  int seen = 0;
  for (std::optional<Line> line; seen < 8 && (line = lines.next()); ++seen) {
    const std::string_view numbers =
        line->text.substr(std::min(line->text.find(' '), line->text.size()));
    const bool printable = std::ranges::none_of(
        numbers, [](char byte) { return static_cast<unsigned char>(byte) < '\t'; });
    if (!printable || count_trailing_numbers(line->text) == 0) return false;
  }
  return seen > 0;
}

bool looks_like_binary(const Lines& lines, Shape shape, const Crew& crew) {
  try {
    const std::string_view head = lines.rest().substr(0, 4096);
    const bool ascii = std::ranges::all_of(
        head, [](char byte) { return is_space(byte) || (byte >= ' ' && byte <= '~'); });
    return !ascii && !looks_like_text(lines) &&
           !parse_binary(lines.rest(), shape, 8, crew).keys.empty();
  } catch (const Error&) {
    return false;
  }
}

Shape read_shape(Lines& lines, bool has_header) {
  Lines after = lines;
  const auto first = after.next();
  if (!first) throw Error("the file is empty");
  const auto header = parse_header(first->text);
  Shape shape{kAll, count_trailing_numbers(first->text)};
  if (has_header) {
    if (!header || header->rows == kAll) {
      throw Error("line ", first->number, " should be the header 'rows dimension', not ",
                  quote(first->text), "; for GloVe's text, which has none, pass no_header=True");
    }
    shape = *header;
    lines = after;
  } else if (const auto second = after.next();
             header && second && count_trailing_numbers(second->text) != 1) {
    throw Error("line ", first->number, " is a header, so do not pass no_header=True");
  }
  if (shape.columns == 0 || shape.columns > kMaxDimension)
    throw Error("the dimension must be from 1 to ", kMaxDimension, ", not ", shape.columns);
  return shape;
}

}  // namespace

VectorTable parse_vectors(std::string_view bytes, const std::string& name, VectorLayout layout,
                          const Crew& crew) {
  refuse_known_format(bytes, name);
  try {
    if (layout.binary && !layout.has_header)
      throw Error("a binary file needs its header: do not pass no_header=True");
    Lines lines(without_bom(bytes));
    const Shape shape = read_shape(lines, layout.has_header);
    if (layout.binary) {
      if (looks_like_text(lines)) throw Error("this is word2vec's text format: pass binary=False");
      return parse_binary(lines.rest(), shape, layout.limit, crew);
    }
    try {
      return parse_text(lines, shape, layout.limit, crew);
    } catch (const Error&) {
      if (looks_like_binary(lines, shape, crew))
        throw Error("this is word2vec's binary format: pass binary=True");
      throw;
    }
  } catch (const MemoryError&) {
    throw;
  } catch (const Error& error) {
    throw Error(name, ": ", error.what());
  }
}

}  // namespace zipfvec
