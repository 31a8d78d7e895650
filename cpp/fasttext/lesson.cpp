#include "fasttext/lesson.h"

#include "base/error.h"

namespace zipfvec::fasttext {
namespace {

Contents with_entries(const classify::TrainingTexts& texts, const Header& header,
                      std::string_view prefix, std::uint64_t min_label_count, Words given_words) {
  const Vocabulary& seen = texts.vocabulary;
  const auto min_count = static_cast<std::uint64_t>(std::max(header.min_count, 1));
  WordCounts words, labels;
  for (std::size_t id = 0; id < seen.size(); ++id) {
    const bool is_label = seen.words.word(id).starts_with(prefix);
    if (seen.counts[id] >= (is_label ? min_label_count : min_count))
      (is_label ? labels : words).add(seen.words.key(id), seen.counts[id]);
  }
  for (const std::string_view word : given_words) {
    if (!word.starts_with(prefix)) words.add(WordKey(word), 1);
  }
  const auto entries = std::make_shared<WordCounts>(
      given_words.empty() ? std::move(words) : WordCounts(rank_words({&words, 1}, 1)));
  const std::size_t word_count = entries->size();
  for (std::size_t id = 0; id < labels.size(); ++id)
    entries->add(labels.words.key(id), labels.counts[id]);
  return {.header = header,
          .entries = entries,
          .words = word_count,
          .tokens = static_cast<std::int64_t>(texts.corpus.totals().tokens)};
}

}  // namespace

void add_lines(RawCorpus& raw, std::span<const Text> texts) {
  std::vector<Splitter> splitters(static_cast<std::size_t>(raw.pool().threads));
  classify::add_texts(raw, texts, [&](Text text, RawCorpus::Writer& writer, int thread) {
    splitters[static_cast<std::size_t>(thread)].split(text, writer,
                                                      [&](std::span<const WordKey> tokens) {
                                                        for (const WordKey& token : tokens)
                                                          writer.add_token(token);
                                                      });
  });
}

Lesson::Lesson(const classify::TrainingTexts& given_texts, const Header& header,
               std::string label_prefix, std::uint64_t min_label_count, Words given_words,
               const ThreadPool& pool)
    : texts(given_texts),
      contents_(with_entries(texts, header, label_prefix, min_label_count, given_words)),
      label_prefix_(std::move(label_prefix)) {
  use_buckets(nullptr);
  use_buckets(used_buckets(pool));
}

void Lesson::use_buckets(std::shared_ptr<const std::vector<KeptBucket>> kept) {
  constexpr std::size_t kMostListed = std::size_t{1} << 26;
  contents_.kept = std::move(kept);
  dictionary_ = std::make_shared<Dictionary>(contents_, label_prefix_);
  tokens_.clear(), listed_rows_.clear(), listed_tokens_ = 0;
  std::string scratch;
  const WordIndex& spellings = texts.vocabulary.words;
  const auto key_at = [&](std::size_t id) { return spellings.key(id); };
  dictionary_->entries().in_batches(spellings.size(), key_at, [&](const WordKey& token) {
    const WordId entry = dictionary_->entries().find(token);
    const bool is_label = dictionary_->is_label(token.text, entry);
    const bool is_listed = listed_rows_.size() < kMostListed;
    listed_tokens_ += is_listed ? 1 : 0;
    if (is_listed && !is_label) {
      dictionary_->for_word_rows(token.text, entry, scratch,
                                 [&](WordId row) { listed_rows_.push_back(row); });
    }
    tokens_.push_back(
        {entry, hash_of(token.text), static_cast<std::uint32_t>(listed_rows_.size()), is_label});
  });
}

std::shared_ptr<const std::vector<KeptBucket>> Lesson::used_buckets(const ThreadPool& pool) {
  std::vector<bool> is_used(contents_.words + dictionary_->buckets().count());
  Scratch scratch;
  Line line;
  const auto mark = [&](std::uint64_t, std::span<const WordId> text) {
    line.rows.clear(), line.labels.clear();
    read(text, scratch, line);
    labelled_texts_ += line.labels.empty() ? 0 : 1;
    for (const WordId row : line.rows) is_used[row] = true;
  };
  texts.for_each(mark, pool);
  const auto kept = std::make_shared<std::vector<KeptBucket>>();
  for (std::uint32_t bucket = 0; bucket < dictionary_->buckets().count(); ++bucket) {
    if (is_used[contents_.words + bucket])
      kept->push_back({bucket, static_cast<std::uint32_t>(kept->size())});
  }
  return kept;
}

void Lesson::read(std::span<const WordId> text, Scratch& scratch, Line& line) const {
  const std::size_t earlier_rows = line.rows.size(), earlier_labels = line.labels.size();
  const auto add = [&](WordId row) { line.rows.push_back(row); };
  for (const WordId id : text) prefetch_line(&tokens_[id]);
  scratch.hashes.clear();
  for (const WordId id : text) {
    const Token& token = tokens_[id];
    if (token.is_label) {
      if (token.entry != kNoWord) line.labels.push_back(dictionary_->label_of(token.entry));
      continue;
    }
    if (dictionary_->has_phrases()) scratch.hashes.push_back(token.hash);
    if (id < listed_tokens_ && dictionary_->ngrams().any()) {
      const WordId* const rows = listed_rows_.data();
      line.rows.insert(line.rows.end(), rows + (id > 0 ? tokens_[id - 1].end : 0),
                       rows + token.end);
    } else if (dictionary_->ngrams().any()) {
      dictionary_->for_word_rows(texts.vocabulary.words.word(id), token.entry, scratch.word, add);
    } else if (token.entry != kNoWord) {
      add(token.entry);
    }
  }
  dictionary_->for_phrase_rows(scratch.hashes,
                               [&](WordId row, std::size_t, std::size_t) { add(row); });
  if (line.labels.size() == earlier_labels) line.rows.resize(earlier_rows);
}

Model Lesson::model(MatrixView inputs, MatrixView outputs,
                    const std::shared_ptr<const void>& owner) const {
  const std::size_t words = contents_.words, columns = inputs.columns;
  if (inputs.rows != rows() || outputs.rows != contents_.labels() || outputs.columns != columns ||
      columns != static_cast<std::size_t>(contents_.header.dim))
    throw Error("the tables do not match the entries");
  const auto read_inputs = [owner, inputs, words, buckets = dictionary_->buckets()](
                               std::size_t first, MatrixView block) {
    for (std::size_t id = first; id < first + block.rows; ++id) {
      const std::size_t row =
          id < words ? id : words + buckets.row_of(static_cast<std::uint32_t>(id - words));
      row < inputs.rows ? std::copy_n(inputs.row(row), block.columns, block.row(id - first))
                        : std::fill_n(block.row(id - first), block.columns, 0.0F);
    }
  };
  Contents whole = contents_;
  whole.kept = nullptr;
  whole.inputs = {words + dictionary_->buckets().count(), columns, read_inputs};
  whole.outputs = StoredMatrix::of(outputs, nullptr);
  whole.outputs.held = {};  // A copy, so that holding the inputs later lets go of the owner.
  whole.outputs = whole.outputs.in_memory({});
  return {std::move(whole), label_prefix_};
}

}  // namespace zipfvec::fasttext
