#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "base/parallel.h"
#include "corpus/corpus.h"
#include "corpus/integer_index.h"
#include "corpus/lexicon.h"
#include "corpus/vocabulary.h"

namespace zipfvec {

/// How much memory reading a corpus may take, and where the rest goes.
struct Budget {
  [[nodiscard]] std::uint64_t all_bytes() const;
  [[nodiscard]] std::filesystem::path folder() const;

  std::uint64_t bytes = 0;               ///< Zero for a quarter of the machine's memory.
  std::filesystem::path scratch_folder;  ///< Empty for the system's temporary folder.
};

struct Encoding {
  WordId unknown = kNoWord;  ///< The id of other words. kNoWord drops them.
  bool keep_blank_lines = false;
  /// The id of each of the words, or kNoWord. Empty for their own numbers.
  std::span<const WordId> ids = {};
};

/// A corpus whose vocabulary is not chosen yet. The text is read once: each thread numbers words
/// in a table of its own, and `encode` later renumbers the ids in place. A table that outgrows
/// the budget is set aside as a Lexicon, so no word is ever pruned and every count is exact.
class RawCorpus {
 public:
  /// One thread's view: it collects the ids of one block at a time.
  class alignas(kCacheLine) Writer {
   public:
    void add_token(const WordKey& key) { ids_.push_back(table_.words.intern(key)); }
    void prefetch(const WordKey& key) const { table_.words.prefetch(key); }
    template <class Integer>
    void add_integers(std::span<const Integer> keys) {
      ids_.resize(ids_.size() + keys.size());
      integers_.intern(keys, table_.words, ids_.data() + ids_.size() - keys.size());
    }
    /// Adds the words that have these ids, and a line end for each kSentenceEnd.
    void add_ids(const WordIndex& words, std::span<const WordId> ids);
    void end_line() {
      ids_.push_back(kSentenceEnd);
      ++line_ends_;
    }
    /// Adds text that is followed by kTextPadding readable bytes. `</s>` in it ends a line.
    void add_text(std::string_view text);
    [[nodiscard]] std::size_t pending() const { return ids_.size(); }

   private:
    friend RawCorpus;
    WordCounts table_;
    IntegerIndex integers_;
    std::vector<WordId> ids_;
    std::vector<std::size_t> blocks_;
    std::uint64_t line_ends_ = 0;
  };

  RawCorpus(ThreadPool pool, const Budget& budget);

  [[nodiscard]] const ThreadPool& pool() const { return pool_; }
  Writer& writer(int thread) { return writers_[static_cast<std::size_t>(thread)]; }
  /// Makes room for `count` more blocks, and returns the index of the first.
  std::size_t extend(std::size_t count);
  /// Stores what `writer` has collected as block `index`. Safe on many threads.
  void commit(Writer& writer, std::size_t index);
  /// Takes back the count of a line end that only marked the end of a file.
  void discount_line_end() { ++file_ends_; }

  [[nodiscard]] std::uint64_t tokens() const;
  [[nodiscard]] std::uint64_t line_ends() const;

  /// The exact counts of the words in one of Lexicon::kGroups groups.
  WordCounts count_group(std::size_t group);
  Vocabulary count(std::uint64_t min_count);

  /// Consumes the corpus.
  Corpus encode(const WordIndex& words, Encoding encoding = {});

 private:
  struct Table {
    Lexicon lexicon;
    std::vector<std::size_t> blocks;
  };

  void seal(Writer& writer);
  void seal_all();
  [[nodiscard]] WordCounts sum_group(std::size_t group) const;
  [[nodiscard]] std::vector<WordId> renumbering(const Lexicon& lexicon, const WordIndex& words,
                                                const Encoding& encoding) const;

  ThreadPool pool_;
  std::size_t table_budget_;
  std::shared_ptr<BlobStore> id_store_;
  std::unique_ptr<BlobStore> word_store_;
  std::vector<Writer> writers_;
  std::vector<Blob> blocks_;
  std::mutex mutex_;
  std::deque<Table> tables_;
  std::uint64_t file_ends_ = 0;
};

}  // namespace zipfvec
