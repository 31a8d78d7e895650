#pragma once

#include <string>

#include "io/vector_rows.h"

namespace zipfvec {

/// Reads a word2vec or GloVe file. Takes memory only for rows that the file really holds.
VectorTable read_vectors(const Tap& tap, const std::string& name, VectorLayout layout,
                         const ThreadPool& pool);

}  // namespace zipfvec
