#pragma once

#include <memory>
#include <string>
#include <vector>

#include "corpus/word_index.h"

namespace zipfvec {

/// Stands between a phrase's tokens until it is written out with the user's delimiter.
inline constexpr char kJoint = '\n';

inline std::string with_delimiter(std::string_view phrase, std::string_view delimiter) {
  std::string text;
  for (const char byte : phrase) byte == kJoint ? text.append(delimiter) : text.append(1, byte);
  return text;
}

/// Accepted phrases. Each is two words, with any connector words ("bank of america") between.
class PhraseSet {
 public:
  explicit PhraseSet(const std::vector<std::string>& connectors) {
    for (const auto& word : connectors) connectors_.intern(WordKey(word));
  }

  void add(std::string_view phrase, double score) {
    if (phrases_.intern(WordKey(phrase)) == scores_.size()) scores_.push_back(score);
  }
  [[nodiscard]] std::size_t size() const { return scores_.size(); }
  [[nodiscard]] std::string_view phrase(std::size_t id) const { return phrases_.word(id); }
  [[nodiscard]] double score(std::size_t id) const { return scores_[id]; }

  /// Calls `found(begin, end, phrase id)` for the phrases among `token(0)` to `token(count - 1)`,
  /// greedily from the left.
  template <class Token, class Found>
  void find(std::size_t count, const Token& token, const Found& found) const {
    std::string candidate;
    std::size_t begin = count;
    for (std::size_t at = 0; at < count; ++at) {
      const std::string_view word = token(at);
      if (begin < at) candidate.append(1, kJoint).append(word);
      if (connectors_.size() > 0 && connectors_.find(WordKey(word)) != kNoWord) continue;
      const WordId id = begin < at ? phrases_.find(WordKey(candidate)) : kNoWord;
      if (id != kNoWord) found(begin, at + 1, id);
      begin = id != kNoWord ? count : at;
      candidate = word;
    }
  }

 private:
  WordIndex connectors_;
  WordIndex phrases_;
  std::vector<double> scores_;
};

}  // namespace zipfvec
