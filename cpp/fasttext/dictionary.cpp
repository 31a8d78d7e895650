#include "fasttext/dictionary.h"

namespace zipfvec::fasttext {

Buckets::Buckets(std::uint32_t count, const std::vector<KeptBucket>* kept)
    : count_(count), inverse_(~std::uint64_t{0} / std::max(count, 1U)) {
  if (kept == nullptr) return;
  groups_ = Pages((count / 32 + 1) * sizeof(Group));
  std::vector<KeptBucket> rising = *kept;
  if (!std::ranges::is_sorted(rising, {}, &KeptBucket::bucket))
    std::ranges::stable_sort(rising, {}, &KeptBucket::bucket);
  bool rows_rise = true;
  for (const auto [bucket, row] : rising) {
    Group& group = groups_.as<Group>()[bucket / 32];
    if (group.bits == 0) group.earlier = static_cast<std::uint32_t>(rows_.size());
    const std::uint32_t bit = 1U << bucket % 32;
    if ((group.bits & bit) != 0) continue;
    group.bits |= bit;
    rows_rise &= row == rows_.size();
    rows_.push_back(row);
  }
  if (rows_rise) rows_ = std::vector<WordId>();
}

Dictionary::Dictionary(const Contents& contents, std::string label_prefix)
    : entries_(contents.entries),
      words_(static_cast<WordId>(contents.words)),
      label_prefix_(std::move(label_prefix)),
      // fastText takes a negative length for a huge one.
      ngrams_{contents.header.minn, contents.header.minn < 0 ? 0 : contents.header.maxn,
              static_cast<std::uint32_t>(contents.header.bucket), contents.version == 0},
      phrase_words_(contents.is_classifier() && contents.header.bucket > 0
                        ? static_cast<std::size_t>(std::max(contents.header.word_ngrams, 1))
                        : 1),
      buckets_(ngrams_.buckets, contents.kept.get()) {}

Line Dictionary::read(Text text, Splitter& splitter) const {
  Line line;
  std::vector<std::uint32_t> hashes;
  std::string scratch;
  splitter.split(text, entries(), [&](std::span<const WordKey> tokens) {
    for (const WordKey& token : tokens) {
      const WordId id = entries().find(token);
      if (!is_label(token.text, id)) {
        for_word_rows(token.text, id, scratch, [&](WordId row) { line.rows.push_back(row); });
        if (has_phrases()) hashes.push_back(hash_of(token.text));
      } else if (id != kNoWord) {
        line.labels.push_back(label_of(id));
      }
    }
  });
  for_phrase_rows(hashes, [&](WordId row, std::size_t, std::size_t) { line.rows.push_back(row); });
  return line;
}

}  // namespace zipfvec::fasttext
