#pragma once

#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/file.h"
#include "base/os/pages.h"
#include "base/parallel.h"

// What the text and the binary reader of vectors share.

namespace zipfvec {

inline constexpr std::size_t kAllRows = std::numeric_limits<std::size_t>::max();

struct VectorLayout {
  bool binary = false;
  bool has_header = true;  ///< GloVe's text has none.
  std::size_t limit = kAllRows;
  bool as_doubles = false;

  [[nodiscard]] bool gives_doubles() const { return as_doubles && !binary; }
};

struct VectorTable {
  std::vector<std::string> keys;  ///< They may repeat.
  std::size_t columns = 0;
  Pages values;  ///< Row after row, without padding.
  /// The number of a blank line above a row, which may have been the start of its key, or 0.
  std::size_t first_blank_line = 0;
  /// Whether every key had white space around it, which was taken for layout.
  bool lost_padding = false;
};

struct VectorShape {
  std::size_t rows;  ///< kAllRows without a header.
  std::size_t columns;
};

/// The part of a file that has arrived and is not yet used.
class Unread {
 public:
  explicit Unread(const Tap& tap) : tap_(tap) {}

  /// Adds the next piece, which moves the bytes. False if there was none.
  bool extend();

  std::string_view bytes;
  bool is_all = false;

 private:
  const Tap& tap_;
  std::string buffer_;
  std::size_t piece_ = std::size_t{1} << 14;
};

/// Rows as they are read, in blocks, since their number is not known or not to be trusted.
class GrowingTable {
 public:
  GrowingTable(VectorShape shape, VectorLayout layout);

  [[nodiscard]] bool wants_more(std::size_t waiting) const {
    return keys.size() + waiting < wanted_;
  }
  /// Room for the values of this many more rows.
  char* add_block(std::size_t rows);
  /// Checks the rows against the header.
  VectorTable finish(const char* hint);
  [[noreturn]] void refuse_count(const std::string& found) const;

  const VectorShape shape;
  const std::size_t row_bytes;
  std::vector<std::string> keys;

 private:
  std::size_t wanted_;
  std::size_t bytes_ = 0;
  std::vector<std::pair<Pages, std::size_t>> blocks_;
};

[[noreturn]] void refuse_long_row(std::size_t row);
[[noreturn]] void refuse_not_finite(std::string_view key);

}  // namespace zipfvec
