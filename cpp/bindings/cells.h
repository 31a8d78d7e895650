#pragma once

#include "bindings/convert.h"

namespace zipfvec {

/// A column of texts as Arrow holds it: cell i is the bytes from `offsets[i]` to `offsets[i + 1]`.
class Cells {
 public:
  Cells(const py::buffer& bytes, Array<std::int64_t> offsets)
      : buffer_(bytes.request()),
        bytes_(bytes_of(buffer_)),
        offsets_(std::move(offsets)),
        starts_(span_of(offsets_)) {}

  [[nodiscard]] std::size_t size() const { return starts_.empty() ? 0 : starts_.size() - 1; }
  [[nodiscard]] std::string_view bytes() const { return bytes_; }
  std::string_view operator[](std::size_t at) const {
    return bytes().substr(static_cast<std::size_t>(starts_[at]),
                          static_cast<std::size_t>(starts_[at + 1] - starts_[at]));
  }

 private:
  py::buffer_info buffer_;
  std::string_view bytes_;
  Array<std::int64_t> offsets_;
  std::span<const std::int64_t> starts_;
};

}  // namespace zipfvec
