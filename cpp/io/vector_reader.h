#pragma once

#include <cstddef>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/pages.h"
#include "base/parallel.h"

namespace zipfvec {

struct VectorLayout {
  bool binary = false;
  bool has_header = true;  ///< GloVe's text has none.
  std::size_t limit = std::numeric_limits<std::size_t>::max();
};

struct VectorTable {
  std::vector<std::string_view> keys;  ///< Into the file's bytes. They may repeat.
  std::size_t columns = 0;
  Pages values;  ///< Row after row, without padding.
};

/// Parses a word2vec or GloVe file. Takes memory only for rows that the bytes really hold.
VectorTable parse_vectors(std::string_view bytes, const std::string& name, VectorLayout layout,
                          const Crew& crew);

}  // namespace zipfvec
