#pragma once

#include <span>

#include "base/limits.h"

namespace zipfvec {

/// How one worker reaches the rows of one table. Ids are resolved in bulk, ahead of their use.
class Rows {
 public:
  Rows() = default;
  Rows(const Rows&) = delete;
  Rows& operator=(const Rows&) = delete;
  virtual ~Rows() = default;

  /// The addresses stay good until the end of the chunk.
  virtual void resolve(std::span<const WordId> ids, float** rows) = 0;
};

}  // namespace zipfvec
