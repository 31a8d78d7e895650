#pragma once

#include "io/vector_rows.h"

namespace zipfvec {

/// The rows after the header of word2vec's binary format.
VectorTable read_binary_rows(Unread& unread, GrowingTable table, const ThreadPool& pool);

}  // namespace zipfvec
