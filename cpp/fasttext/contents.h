#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "base/matrix.h"
#include "base/os/file.h"
#include "base/parallel.h"
#include "corpus/word_index.h"

// What a fastText file holds. docs/formats.md describes the format.

namespace zipfvec::fasttext {

inline constexpr std::int32_t kMark = 793'712'314, kNewestVersion = 12;
inline constexpr std::int32_t kMostPhraseWords = 255;
inline constexpr std::size_t kLongestEntry = std::size_t{1} << 26;

enum Loss : std::int32_t { kTree = 1, kNoise, kSoftmax, kOneVsAll };
enum Task : std::int32_t { kCbow = 1, kSkipGram, kSupervised };

/// In the file's order.
struct Header {
  std::int32_t dim, ws, epoch, min_count, neg, word_ngrams, loss, model, bucket, minn, maxn,
      lr_update_rate;
  double t;
};

/// A matrix wherever it is: in a file, in codes, or in memory. Any number of threads may read it.
struct StoredMatrix {
  /// Fills a block without padding, from a row on.
  using Read = std::function<void(std::size_t first, MatrixView block)>;

  /// `owner` keeps the rows alive.
  static StoredMatrix of(MatrixView rows, std::shared_ptr<const void> owner);

  void read(std::size_t first, MatrixView block) const;
  /// All rows, on threads.
  void read_all(MatrixView all, const ThreadPool& pool) const;
  [[nodiscard]] StoredMatrix in_memory(const ThreadPool& pool) const;

  std::size_t rows = 0, columns = 0;
  Read read_unscaled = {};
  /// Null, or a factor for each row.
  std::shared_ptr<const std::vector<float>> scales = {};
  /// The rows, if they lie in memory as they are.
  MatrixView held = {};
  /// Their place, if they are read from a file.
  std::optional<std::uint64_t> start = {};
};

struct KeptBucket {
  std::uint32_t bucket, row;
};

/// Copies share their large parts.
struct Contents {
  [[nodiscard]] bool is_classifier() const { return header.model == kSupervised; }
  [[nodiscard]] std::size_t labels() const { return entries->size() - words; }
  [[nodiscard]] std::span<const std::uint64_t> label_counts() const {
    return std::span(entries->counts).subspan(words);
  }

  Header header{};
  /// 0 for a file from before versions.
  std::int32_t version = kNewestVersion;
  /// The words, and then the labels.
  std::shared_ptr<const WordCounts> entries = {};
  std::size_t words = 0;
  std::int64_t tokens = 0;
  /// Null unless the model is pruned.
  std::shared_ptr<const std::vector<KeptBucket>> kept = {};
  /// The inputs have a row for each word, and then for each bucket that is kept.
  StoredMatrix inputs = {}, outputs = {};
  /// All of a quantised model's file.
  std::shared_ptr<const std::string> quantised = {};
};

/// A file's bytes. Any number of threads may read them.
struct Source {
  static Source of(File file);
  static Source of(std::string_view bytes, std::string name, std::shared_ptr<const void> owner);

  std::string name;
  std::uint64_t size;
  std::function<void(std::uint64_t offset, void* destination, std::size_t size)> read;
};

/// The matrices stay in the source, but for a classifier's outputs and those that are quantised.
Contents read_contents(const Source& source);

void write_contents(const Contents& contents, const ThreadPool& pool, const Sink& sink);

}  // namespace zipfvec::fasttext
