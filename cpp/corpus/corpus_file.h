#pragma once

#include <filesystem>
#include <vector>

#include "base/parallel.h"
#include "corpus/corpus.h"
#include "corpus/vocabulary.h"

// The format is described in docs/formats.md.

namespace zipfvec {

/// A text file as it was when it was read.
struct Source {
  std::string path;
  std::uint64_t size = 0;
  std::uint64_t modified_ns = 0;

  /// Nothing if `path` is not a regular file.
  static std::optional<Source> of(const std::filesystem::path& path);
  bool operator==(const Source&) const = default;
};

/// What a corpus keeps of raw text or of an event log. Both are empty for a text of tokens.
struct Origin {
  std::string tokenizer;  ///< The name of what split the raw text.
  std::string groups;     ///< What is known of the sessions, as JSON.
};

struct SavedCorpus {
  Vocabulary vocabulary;
  Corpus corpus;
  std::uint64_t min_count;
  std::vector<Source> sources;
  Origin origin;
};

void save_corpus(const Vocabulary& vocabulary, const Corpus& corpus, std::uint64_t min_count,
                 const std::vector<Source>& sources, const Origin& origin, const Sink& sink);

bool is_saved_corpus(const std::filesystem::path& path);

/// The ids stay in the file. Refuses a file that is cut, damaged, newer, or older than its text.
SavedCorpus load_corpus(File file, const ThreadPool& pool);

/// A saved corpus has lost its rare words, so it serves only the `min_count` it was made with.
void require_min_count(std::uint64_t saved, std::uint64_t wanted, const std::string& name);

}  // namespace zipfvec
