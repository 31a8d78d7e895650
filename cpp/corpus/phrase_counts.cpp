#include "corpus/phrase_counts.h"

#include <cmath>
#include <limits>

#include "base/error.h"
#include "base/text.h"

namespace zipfvec {
namespace {

constexpr double kNever = -std::numeric_limits<double>::infinity();
constexpr std::uint8_t kHoldsDelimiter = 1;
constexpr std::uint8_t kStartsAnother = 2;

double lift(const Evidence& seen) {
  return (seen.phrase_count - seen.min_count) / (seen.first_count * seen.last_count);
}

double npmi(const Evidence& seen) {
  if (seen.phrase_count < seen.min_count) return kNever;
  const double joint = seen.phrase_count / seen.tokens;
  return std::log(joint / ((seen.first_count / seen.tokens) * (seen.last_count / seen.tokens))) /
         -std::log(joint);
}

}  // namespace

PhraseScore phrase_score(std::string_view name) {
  if (name == "word2phrase") return [](const Evidence& seen) { return lift(seen) * seen.tokens; };
  if (name == "default") return [](const Evidence& seen) { return lift(seen) * seen.entries; };
  if (name == "npmi") return npmi;
  throw Error("unknown scoring ", quote(name), ": choose from default, word2phrase, npmi");
}

PhraseCounts::PhraseCounts(std::vector<std::string> connectors, std::string delimiter)
    : connectors_(std::move(connectors)), delimiter_(std::move(delimiter)) {
  for (const auto& word : connectors_) words_.add(WordKey(word), 0);
  connector_count_ = words_.size();
}

std::string PhraseCounts::phrase_of(WordId left, WordId right) const {
  return std::string(words_.words.word(left)).append(1, kJoint).append(words_.words.word(right));
}

Corpus PhraseCounts::add(RawCorpus& raw) {
  for (std::size_t group = 0; group < Lexicon::kGroups; ++group) {
    const WordCounts found = raw.count_group(group);
    for (std::size_t id = 0; id < found.size(); ++id)
      words_.add(WordKey(found.words.word(id)), found.counts[id]);
  }
  std::fill_n(words_.counts.begin(), connector_count_, 0);
  Corpus corpus = raw.encode(words_.words, {.keep_blank_lines = true});
  tokens_ += corpus.totals().tokens;

  constexpr std::size_t kIdsAtOnce = std::size_t{1} << 19;
  std::vector<WordId> ids;
  std::array<std::vector<Pair>, kShards> waiting;
  WordId left = kNoWord;
  std::string run;  // The left side, once connectors have joined it.
  for (std::uint64_t first = 0; first < corpus.size(); first += kIdsAtOnce) {
    corpus.read(first, kIdsAtOnce, ids);
    for (const WordId id : ids) {
      if (id < connector_count_) {
        if (left == kNoWord) continue;
        if (run.empty()) run = words_.words.word(left);
        run.append(1, kJoint).append(words_.words.word(id));
        continue;
      }
      if (id != kSentenceEnd && left != kNoWord) {
        const Pair pair{run.empty() ? left : words_.add(WordKey(run), 0), id, 1};
        waiting[(pair.hash() >> 56) % kShards].push_back(pair);
      }
      left = id != kSentenceEnd ? id : kNoWord;
      run.clear();
    }
    raw.pool().for_each(kShards, [&](std::size_t shard, const PoolThread&) {
      pairs_[shard].add(waiting[shard]);
      waiting[shard].clear();
    });
  }
  return corpus;
}

void PhraseCounts::add_or_keep(RawCorpus& raw) {
  PhraseCounts fresh(connectors_, delimiter_);
  fresh.add(raw);
  if (tokens_ == 0) {
    *this = std::move(fresh);
    return;
  }
  std::vector<WordId> ids(fresh.words_.size());
  for (std::size_t id = 0; id < ids.size(); ++id)
    ids[id] = words_.add(WordKey(fresh.words_.words.word(id)), fresh.words_.counts[id]);
  std::array<std::vector<Pair>, kShards> waiting;
  fresh.visit_pairs([&](const Pair& found) {
    const Pair pair{ids[found.left], ids[found.right], found.count};
    waiting[(pair.hash() >> 56) % kShards].push_back(pair);
  });
  for (std::size_t shard = 0; shard < kShards; ++shard) pairs_[shard].add(waiting[shard]);
  tokens_ += fresh.tokens_;
}

void PhraseCounts::restore(const WordCounts& words, std::span<const Pair> pairs,
                           std::uint64_t tokens) {
  for (std::size_t id = 0; id < words.size(); ++id) {
    if (words_.add(WordKey(words.words.word(id)), words.counts[id]) != id)
      throw Error("the phrase counts are damaged");
  }
  for (const Pair& pair : pairs) {
    if (std::max(pair.left, pair.right) >= words_.size())
      throw Error("the phrase counts are damaged");
    pairs_[(pair.hash() >> 56) % kShards].add({&pair, 1});
  }
  tokens_ = tokens;
}

std::vector<std::uint8_t> PhraseCounts::find_ambiguous_words() const {
  std::vector<std::uint8_t> flags(words_.size());
  for (std::size_t id = 0; id < words_.size(); ++id) {
    const std::string_view word = words_.words.word(id);
    const std::size_t cut = std::min(word.find(delimiter_), word.find(kJoint));
    if (cut == std::string_view::npos) continue;
    flags[id] |= kHoldsDelimiter;
    const WordId start =
        words_.counts[id] > 0 ? words_.words.find(WordKey(word.substr(0, cut))) : kNoWord;
    if (start != kNoWord) flags[start] |= kStartsAnother;
  }
  return flags;
}

PhraseSet PhraseCounts::select(const PhraseScore& score, double threshold, std::uint64_t min_count,
                               std::uint64_t fewest) const {
  // After an earlier pass, "new_york times" and "new york_times" spell one phrase, and "new york"
  // spells a word. Their counts are pooled by spelling; all other pairs skip that work.
  const std::vector<std::uint8_t> flags = find_ambiguous_words();
  const auto is_ambiguous = [&](const Pair& pair) {
    return flags[pair.left] != 0 || (flags[pair.right] & kHoldsDelimiter) != 0;
  };
  const auto spelling = [&](const Pair& pair) {
    return with_delimiter(phrase_of(pair.left, pair.right), delimiter_);
  };
  WordCounts pooled;
  std::vector<std::pair<Pair, WordId>> candidates;
  std::uint64_t entries = 0;
  visit_pairs([&](const Pair& pair) {
    if (is_ambiguous(pair)) {
      candidates.emplace_back(pair, pooled.add(WordKey(spelling(pair)), pair.count));
    } else {
      ++entries;
      if (pair.count >= fewest) candidates.emplace_back(pair, kNoWord);
    }
  });
  std::vector<std::uint64_t> counts = words_.counts;
  for (std::size_t id = 0; id < counts.size(); ++id) {
    if (counts[id] == 0) continue;
    if ((flags[id] & kHoldsDelimiter) != 0) {
      counts[id] = pooled.counts[pooled.add(WordKey(words_.words.word(id)), counts[id])];
    } else {
      ++entries;
    }
  }

  PhraseSet phrases(connectors_);
  for (const auto& [pair, pool] : candidates) {
    const std::uint64_t together = pool != kNoWord ? pooled.counts[pool] : pair.count;
    if (together < fewest) continue;
    const std::string_view left = words_.words.word(pair.left);
    const WordId first = counts[pair.left] > 0
                             ? pair.left
                             : words_.words.find(WordKey(left.substr(0, left.find(kJoint))));
    if (first == kNoWord) continue;
    const double value =
        score({static_cast<double>(counts[first]), static_cast<double>(counts[pair.right]),
               static_cast<double>(together), static_cast<double>(min_count),
               static_cast<double>(tokens_), static_cast<double>(entries + pooled.size())});
    if (value > threshold) phrases.add(phrase_of(pair.left, pair.right), value);
  }
  return phrases;
}

}  // namespace zipfvec
