#pragma once

#include <string>
#include <string_view>

#include "base/os/file.h"
#include "corpus/raw_corpus.h"

namespace zipfvec {

/// Tokenises files and streams into a RawCorpus, on all of its threads. The end of a file ends a
/// sentence. Call `flush` after the last one.
class TextReader {
 public:
  explicit TextReader(RawCorpus& corpus) : corpus_(corpus) {}

  void add_file(File& file);
  /// Adds the tokens that start in bytes [first, last) of a regular file, give or take a token:
  /// ranges that partition a file partition its tokens.
  void add_range(const File& file, std::uint64_t first, std::uint64_t last);
  /// `read(buffer)` fills the buffer unless the stream ends first, and returns the bytes read.
  void add_stream(const Tap& read, const std::string& name);
  void flush();

 private:
  using ReadAt = std::function<void(std::uint64_t offset, char* destination, std::size_t size)>;

  void tokenize_range(const ReadAt& read, std::uint64_t size, std::uint64_t first,
                      std::uint64_t last);
  void tokenize_pending(std::size_t size);
  void end_sentence();

  RawCorpus& corpus_;
  std::string name_;
  std::string pending_;  // Small files gather here, so that they too are tokenised in parallel.
};

}  // namespace zipfvec
