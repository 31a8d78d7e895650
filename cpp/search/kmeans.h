#pragma once

#include <cstdint>
#include <vector>

#include "base/matrix.h"
#include "base/parallel.h"

namespace zipfvec {

/// Each row's class, by word2vec.c's spherical k-means: row i starts in class i mod `classes`, and
/// ten rounds follow.
std::vector<std::uint32_t> cluster(MatrixView vectors, std::size_t classes, const ThreadPool& pool);

}  // namespace zipfvec
