#pragma once

#include "base/os/file.h"
#include "model/ngram_table.h"

namespace zipfvec {

/// What goes into a fastText `.bin` file.
struct FastTextModel {
  const Settings& settings;
  Words words;
  std::span<const std::uint64_t> counts;
  std::uint64_t tokens;
  /// As fastText is to give them. Each word's own row is chosen to that end.
  MatrixView vectors;
  const NgramTable& table;
  /// The rows that it lacks are written as zeros.
  MatrixView outputs;
  std::int32_t rate_update = 100;
  std::int32_t word_ngrams = 1;
};

/// Writes version 12 of the format, which docs/formats.md describes.
void write_fasttext(const FastTextModel& model, const ThreadPool& pool, const Sink& sink);

}  // namespace zipfvec
