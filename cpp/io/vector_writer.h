#pragma once

#include <functional>
#include <string_view>

#include "base/matrix.h"
#include "base/os/file.h"
#include "base/parallel.h"

namespace zipfvec {

enum class VectorFormat {
  binary,
  /// word2vec.c's text: six decimals, each followed by a space.
  text,
  /// The shortest decimals that read back as the same floats.
  exact_text,
};

using KeyOfRow = std::function<std::string_view(std::size_t)>;

void write_vector_header(std::size_t rows, std::size_t columns, const Sink& sink);

/// Writes one line a row, formatting on all threads. `sink` runs on the calling thread.
void write_vector_rows(const KeyOfRow& key, MatrixView vectors, VectorFormat format,
                       const ThreadPool& pool, const Sink& sink);

}  // namespace zipfvec
