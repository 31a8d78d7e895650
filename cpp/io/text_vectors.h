#pragma once

#include "io/vector_rows.h"

namespace zipfvec {

struct Line {
  std::string_view text;  ///< Without its end, or any white space before that.
  std::size_t number;
  bool follows_blank;
};

/// Takes the lines that are not blank off the front of a text.
class Lines {
 public:
  explicit Lines(std::string_view head);

  /// Unless `rest` is all that there is, a line without an end stays in it.
  std::optional<Line> next(std::string_view& rest, bool is_all = true);

 private:
  std::size_t number_ = 0;
  std::size_t last_taken_ = 0;
  char line_end_ = '\n';
};

/// How many numbers end a line, after a key.
std::size_t count_trailing_numbers(std::string_view line);

/// The rows of word2vec's or GloVe's text.
VectorTable read_text_rows(Unread& unread, Lines lines, GrowingTable table, const ThreadPool& pool);

}  // namespace zipfvec
