#include "corpus/raw_corpus.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "base/error.h"
#include "base/os/machine.h"
#include "corpus/tokenizer.h"

namespace zipfvec {
namespace {

struct EncodedBlock {
  std::uint64_t words = 0;
  bool starts_with_end = false;
  bool stops_at_end = false;
};

/// Renumbers in place, dropping unknown words and all but the first of adjacent sentence ends.
EncodedBlock renumber(std::vector<WordId>& ids, const std::vector<WordId>& new_ids,
                      bool keep_blank_lines) {
  EncodedBlock block;
  std::size_t kept = 0;
  for (const WordId old_id : ids) {
    if (old_id != kSentenceEnd) {
      const WordId id = new_ids[old_id];
      ids[kept] = id;
      kept += id != kNoWord ? 1 : 0;
      block.words += id != kNoWord ? 1 : 0;
    } else if (keep_blank_lines || kept == 0 || ids[kept - 1] != kSentenceEnd) {
      ids[kept++] = kSentenceEnd;
    }
  }
  ids.resize(kept);
  block.starts_with_end = !keep_blank_lines && kept > 0 && ids.front() == kSentenceEnd;
  block.stops_at_end = kept > 0 && ids.back() == kSentenceEnd;
  return block;
}

}  // namespace

std::uint64_t Budget::all_bytes() const { return bytes != 0 ? bytes : usable_memory() / 4; }

std::filesystem::path Budget::folder() const {
  if (!scratch_folder.empty()) return scratch_folder;
  // /tmp is often memory, which would defeat the budget.
  const char* const chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/var/tmp";
}

void RawCorpus::Writer::add_text(std::string_view text) {
  // Keys wait in a queue while their slots are fetched. An empty key is a line end.
  std::array<WordKey, 128> queue;
  std::size_t waiting = 0;
  const auto drain = [&] {
    for (const WordKey& key : std::span(queue).first(waiting)) {
      key.text.empty() || key.text == kLineEndWord ? end_line() : add_token(key);
    }
    waiting = 0;
  };
  const auto push = [&](const WordKey& key) {
    prefetch(key);
    queue[waiting++] = key;
    if (waiting == queue.size()) drain();
  };
  tokenize(
      text, [&](std::string_view token) { push(WordKey::padded(token)); }, [&] { push({}); });
  drain();
}

void RawCorpus::Writer::add_ids(const WordIndex& words, std::span<const WordId> ids) {
  const WordId* next = ids.data();
  table_.words.in_batches(
      ids.size(),
      [&](std::size_t at) { return ids[at] < words.size() ? words.key(ids[at]) : WordKey(); },
      [&](const WordKey& key) { *next++ < words.size() ? add_token(key) : end_line(); });
}

RawCorpus::RawCorpus(ThreadPool pool, const Budget& budget)
    : pool_(std::move(pool)), writers_(static_cast<std::size_t>(pool_.threads)) {
  // Half for ids and an eighth for lexicons. A live table can double, and is copied when sealed.
  const std::uint64_t bytes = budget.all_bytes();
  const std::filesystem::path folder = budget.folder();
  id_store_ = std::make_shared<BlobStore>(bytes / 2, folder);
  word_store_ = std::make_unique<BlobStore>(bytes / 8, folder);
  table_budget_ = bytes / 8 / writers_.size();
}

std::size_t RawCorpus::extend(std::size_t count) {
  if (!word_store_) throw Error("this corpus has been encoded already");
  blocks_.resize(blocks_.size() + count);
  return blocks_.size() - count;
}

void RawCorpus::commit(Writer& writer, std::size_t index) {
  blocks_[index] = id_store_->put(writer.ids_.data(), writer.ids_.size() * sizeof(WordId));
  writer.table_.count(writer.ids_);
  writer.blocks_.push_back(index);
  writer.ids_.clear();
  if (writer.table_.bytes() + writer.integers_.bytes() > table_budget_) seal(writer);
}

void RawCorpus::seal(Writer& writer) {
  if (writer.blocks_.empty()) return;
  Table table{Lexicon(writer.table_, *word_store_), std::exchange(writer.blocks_, {})};
  writer.table_ = {};
  writer.integers_ = {};
  const std::lock_guard lock(mutex_);
  tables_.push_back(std::move(table));
}

void RawCorpus::seal_all() {
  extend(0);
  if (std::ranges::all_of(writers_, [](const Writer& writer) { return writer.blocks_.empty(); }))
    return;
  pool_.for_each(writers_.size(),
                 [&](std::size_t index, const PoolThread&) { seal(writers_[index]); });
}

std::uint64_t RawCorpus::tokens() const {
  std::uint64_t ids = 0;
  for (const Blob& block : blocks_) ids += block.size / sizeof(WordId);
  return ids - line_ends() - file_ends_;
}

std::uint64_t RawCorpus::line_ends() const {
  std::uint64_t count = 0;
  for (const Writer& writer : writers_) count += writer.line_ends_;
  return count - file_ends_;
}

WordCounts RawCorpus::sum_group(std::size_t group) const {
  WordCounts sums;
  for (const Table& table : tables_) {
    table.lexicon.visit_group(
        group, *word_store_,
        [&](const WordKey& word, WordId, std::uint64_t count) { sums.add(word, count); });
  }
  return sums;
}

WordCounts RawCorpus::count_group(std::size_t group) {
  seal_all();
  return sum_group(group);
}

Vocabulary RawCorpus::count(std::uint64_t min_count) {
  seal_all();
  std::vector<WordCounts> kept(Lexicon::kGroups);
  pool_.for_each(kept.size(), [&](std::size_t group, const PoolThread&) {
    const WordCounts sums = sum_group(group);
    // The group's top word always passes, so that a refusal can give the top count.
    const auto top = std::ranges::max_element(sums.counts) - sums.counts.begin();
    for (WordId id = 0; id < sums.size(); ++id) {
      if (sums.counts[id] >= min_count || id == top)
        kept[group].add(sums.words.key(id), sums.counts[id]);
    }
  });
  Vocabulary vocabulary = rank_words(kept, min_count);
  vocabulary.line_ends = line_ends();
  return vocabulary;
}

std::vector<WordId> RawCorpus::renumbering(const Lexicon& lexicon, const WordIndex& words,
                                           const Encoding& encoding) const {
  std::vector<WordId> new_ids(lexicon.size());
  for (std::size_t group = 0; group < Lexicon::kGroups; ++group) {
    lexicon.visit_group(group, *word_store_, [&](const WordKey& word, WordId id, std::uint64_t) {
      WordId found = words.find(word);
      if (found != kNoWord && !encoding.ids.empty()) found = encoding.ids[found];
      new_ids[id] = found != kNoWord ? found : encoding.unknown;
    });
  }
  return new_ids;
}

Corpus RawCorpus::encode(const WordIndex& words, Encoding encoding) {
  seal_all();
  CorpusTotals totals{.tokens = tokens(), .id_bound = encoding.ids.empty() ? words.size() : 0};
  const auto allow = [&](WordId id) {
    if (id != kNoWord) totals.id_bound = std::max(totals.id_bound, std::uint64_t{id} + 1);
  };
  allow(encoding.unknown);
  std::ranges::for_each(encoding.ids, allow);

  std::vector<Blob> blobs = blocks_;
  std::vector<EncodedBlock> encoded(blobs.size());
  pool_.for_each(tables_.size(), [&](std::size_t table, const PoolThread& thread) {
    const std::vector<WordId> new_ids = renumbering(tables_[table].lexicon, words, encoding);
    std::vector<WordId> ids;
    for (const std::size_t index : tables_[table].blocks) {
      thread.throw_if_cancelled();
      ids.resize(blobs[index].size / sizeof(WordId));
      id_store_->read(blobs[index], ids.data());
      encoded[index] = renumber(ids, new_ids, encoding.keep_blank_lines);
      blobs[index].size = ids.size() * sizeof(WordId);
      id_store_->overwrite(blobs[index], ids.data());
    }
  });
  tables_.clear();
  word_store_.reset();

  bool at_sentence_start = true;
  for (std::size_t index = 0; index < blobs.size(); ++index) {
    Blob& blob = blobs[index];
    if (blob.size == 0) continue;
    if (at_sentence_start && encoded[index].starts_with_end)
      blob = blob.slice(sizeof(WordId), blob.size - sizeof(WordId));
    at_sentence_start = encoded[index].stops_at_end;
    totals.words += encoded[index].words;
    totals.sentences += blob.size / sizeof(WordId) - encoded[index].words;
  }
  if (!at_sentence_start) {
    blobs.push_back(id_store_->put(&kSentenceEnd, sizeof kSentenceEnd));
    ++totals.sentences;
  }
  return {std::move(id_store_), blobs, totals};
}

}  // namespace zipfvec
