#include "io/binary_vectors.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"

namespace zipfvec {
namespace {

constexpr std::size_t kLookAhead = 256;
constexpr std::uint32_t kExponentBits = 0x7F80'0000;
constexpr const char* kSpaceHint = ", as it would if a key held a space";

std::uint32_t bits_at(std::string_view values, std::size_t at) {
  std::uint32_t bits = 0;
  std::memcpy(&bits, values.data() + at, sizeof bits);
  return bits;
}

/// The most binary orders of magnitude that a number other than 0 lies from 1.
int wildness(std::string_view values) {
  int most = 0;
  for (std::size_t at = 0; at < values.size(); at += sizeof(float)) {
    const std::uint32_t bits = bits_at(values, at);
    if (bits << 1 != 0)
      most = std::max(most, std::abs(static_cast<int>((bits & kExponentBits) >> 23) - 127));
  }
  return most;
}

/// A key ends at its first space, so the rest of a key with spaces would pass for numbers, and
/// the row's last bytes for the start of the next key. Gives that rest if it is the likelier
/// reading.
std::optional<std::string_view> rest_of_key(std::string_view row, std::size_t row_bytes) {
  const std::string_view text =
      row.substr(0, text_prefix(row.substr(0, std::min(row_bytes, kLookAhead))));
  for (std::size_t space = text.find(' '); space != std::string_view::npos;
       space = text.find(' ', space + 1)) {
    if (row.size() <= space + row_bytes) break;
    const std::string_view next = row.substr(row_bytes, kLookAhead);
    const bool garbles_next =
        next[0] != '\n' && text_prefix(next) < std::min(next.find(' '), space + 1);
    if (wildness(row.substr(space + 1, row_bytes)) <
        wildness(row.substr(0, row_bytes)) + (garbles_next ? 64 : 0))
      return text.substr(0, space);
  }
  return std::nullopt;
}

void copy_row(std::string_view values, std::string_view key, char* to) {
  bool is_finite = true;
  for (std::size_t at = 0; at < values.size(); at += sizeof(float))
    is_finite &= (bits_at(values, at) & kExponentBits) != kExponentBits;
  if (!is_finite) refuse_not_finite(key);
  values.copy(to, values.size());
}

bool starts_new_line(std::string_view bytes) {
  return bytes.starts_with('\n') || bytes.starts_with("\r\n");
}

/// word2vec.c ends each row with a line break, and gensim none.
void drop_line_breaks(std::vector<std::string>& keys, std::size_t breaks) {
  if (breaks == 0) return;
  if (2 * breaks <= keys.size())
    throw Error(
        "only some rows end in a line break, as if a key held a space or began with a line break");
  for (std::string& key : keys) key.erase(0, key.find_first_not_of("\r\n"));
}

}  // namespace

VectorTable read_binary_rows(Unread& unread, GrowingTable table, const ThreadPool& pool) {
  const std::size_t row_bytes = table.row_bytes;
  std::size_t breaks = 0;
  std::string_view& rest = unread.bytes;
  do {
    std::vector<std::string_view> rows;
    while (table.wants_more(0)) {
      const std::size_t space = rest.find(' ');
      if (std::min(space, rest.size()) > kMaxTokenBytes) refuse_long_row(table.keys.size());
      if (space == std::string_view::npos ||
          rest.size() - space <= row_bytes + (unread.is_all ? 0 : kLookAhead))
        break;
      const std::string& key = table.keys.emplace_back(rest.substr(0, space));
      rest.remove_prefix(space + 1);
      // Rows that have all ended in a line break are in step.
      const bool ends_line = starts_new_line(rest.substr(row_bytes));
      const bool is_in_step = ends_line && breaks + 1 == table.keys.size();
      if (const auto more = is_in_step ? std::nullopt : rest_of_key(rest, row_bytes)) {
        throw Error("the key of row ", table.keys.size(), ", ", quote(concat(key, ' ', *more)),
                    ", holds a space, which the binary format cannot: write the vectors as text");
      }
      breaks += ends_line ? 1 : 0;
      rows.push_back(rest.substr(0, row_bytes));
      rest.remove_prefix(row_bytes);
    }
    char* const block = table.add_block(rows.size());
    const std::size_t first = table.keys.size() - rows.size();
    pool.for_ranges(rows.size(), 4096, [&](std::size_t begin, std::size_t end) {
      for (std::size_t row = begin; row < end; ++row)
        copy_row(rows[row], trim(table.keys[first + row]), block + row * row_bytes);
    });
  } while (table.wants_more(0) && unread.extend());
  if (table.wants_more(0) && !trim(rest).empty()) {
    table.refuse_count(concat(table.keys.size(), " and part of another",
                              table.keys.size() >= table.shape.rows ? kSpaceHint : ""));
  }
  drop_line_breaks(table.keys, breaks);
  return table.finish(kSpaceHint);
}

}  // namespace zipfvec
