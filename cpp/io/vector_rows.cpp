#include "io/vector_rows.h"

#include <algorithm>
#include <cstring>
#include <unordered_set>

#include "base/error.h"
#include "base/limits.h"
#include "base/os/machine.h"
#include "base/text.h"

namespace zipfvec {

bool Unread::extend() {
  if (is_all) return false;
  const std::size_t kept = bytes.size(), room = kept + piece_;
  if (kept > 0) std::memmove(buffer_.data(), bytes.data(), kept);
  buffer_.resize(std::max(buffer_.size(), room));
  std::size_t size = kept;
  while (size < room && !is_all) {
    const std::size_t got =
        tap_({buffer_.data() + size, std::min<std::size_t>(room - size, 1 << 20)});
    size += got;
    is_all = got == 0;
  }
  bytes = {buffer_.data(), size};
  piece_ = std::min(4 * piece_, std::size_t{1} << 23);
  return true;
}

GrowingTable::GrowingTable(VectorShape shape, VectorLayout layout)
    : shape(shape),
      row_bytes(shape.columns * (layout.gives_doubles() ? sizeof(double) : sizeof(float))),
      wanted_(layout.limit < shape.rows ? layout.limit : kAllRows) {}

char* GrowingTable::add_block(std::size_t rows) {
  bytes_ += rows * row_bytes;
  require_memory(static_cast<double>(bytes_),
                 concat(bytes_ / row_bytes, " vectors of dimension ", shape.columns));
  return blocks_.emplace_back(Pages(rows * row_bytes), rows * row_bytes).first.as<char>();
}

void GrowingTable::refuse_count(const std::string& found) const {
  const std::string fault =
      concat("the header says ", shape.rows, " rows, but the file holds ", found);
  if (keys.size() < shape.rows) throw CutShortError(fault);
  throw Error(fault);
}

VectorTable GrowingTable::finish(const char* hint) {
  // gensim writes the rows of the integer keys 0, 1, 2, ... twice, and counts them once.
  const auto distinct = [&] {
    return std::unordered_set<std::string_view>(keys.begin(), keys.end()).size();
  };
  if (shape.rows != kAllRows && keys.size() != std::min(wanted_, shape.rows) &&
      distinct() != shape.rows)
    refuse_count(concat(keys.size(), keys.size() > shape.rows ? hint : ""));
  VectorTable table{std::move(keys), shape.columns, Pages(bytes_)};
  char* end = table.values.as<char>();
  for (auto& [block, size] : blocks_) {
    end = std::copy_n(block.as<char>(), size, end);
    block = {};
  }
  return table;
}

void refuse_long_row(std::size_t row) {
  throw Error("the key of row ", row + 1, " is over the limit of ", kMaxTokenBytes, " bytes");
}

void refuse_not_finite(std::string_view key) {
  throw Error("the vector of ", quote(key), " is not finite");
}

}  // namespace zipfvec
