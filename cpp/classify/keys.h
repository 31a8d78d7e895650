#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

#include "base/random.h"

// A feature is a word, a phrase of neighbouring words, or a run of a word's characters. A model
// knows it by a hash alone. Model files hold those, so nothing here may change.

namespace zipfvec::classify {

/// Odd for a run of characters.
using FeatureKey = std::uint32_t;

inline constexpr std::size_t kShortestRun = 2, kLongestRun = 5;
/// In a script without spaces. Other phrases are pairs.
inline constexpr std::size_t kLongestPhrase = 4;
/// A text's first words also pair across one between them. Long texts have features enough.
inline constexpr std::size_t kWordsWithGaps = 64;

/// Of no bytes. It also stands for each end of a text.
inline constexpr std::uint64_t kEmptyHash = 0xCBF29CE484222325;
inline constexpr std::uint64_t kGolden = 0x9E3779B97F4A7C15;

/// FNV-1a, going on from `hash`.
constexpr std::uint64_t hash_of(std::string_view bytes, std::uint64_t hash = kEmptyHash) {
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
  return hash;
}

constexpr bool is_run(FeatureKey key) { return key % 2 == 1; }
inline FeatureKey key_of(std::uint64_t hash) {
  return static_cast<FeatureKey>(mix(hash, kGolden) >> 32) & ~FeatureKey{1};
}

/// Calls `use(key)` for each run of a word with a space at each end. One character has none.
template <class Use>
void for_runs(std::string_view word, const Use& use) {
  // The hashes of the runs that end here, the shortest first.
  std::array<std::uint64_t, kLongestRun> hashes{hash_of(" ")};
  std::size_t seen = 1;
  const auto take = [&](std::string_view character) {
    for (std::size_t length = std::min(++seen, kLongestRun); length > 0; --length) {
      hashes[length - 1] = hash_of(character, length > 1 ? hashes[length - 2] : kEmptyHash);
      if (length >= kShortestRun) use(key_of(hashes[length - 1]) | 1);
    }
  };
  for (std::size_t start = 0, end = 1; start < word.size(); start = end++) {
    while (end < word.size() && (word[end] & 0xC0) == 0x80) ++end;
    if (end - start == word.size()) return;
    take(word.substr(start, end - start));
  }
  take(" ");
}

/// What a word's phrases are made from.
struct Link {
  std::uint64_t hash;
  bool is_unspaced;
};

/// The words of a phrase: from `first`, in steps of `step`, before `end`.
struct Places {
  std::size_t first, end, step = 1;
};

/// Calls `use(key, places)` for each phrase of `count` words.
template <class LinkAt, class Use>
void for_phrases(std::size_t count, const LinkAt& link_at, const Use& use) {
  if (count == 0) return;
  // The hashes of the phrases that end here, the shortest first.
  std::array<std::uint64_t, kLongestPhrase> hashes{kEmptyHash};
  std::uint64_t before_last = 0;
  for (std::size_t at = 0, unspaced = 0; at < count; ++at) {
    const Link link = link_at(at);
    unspaced = link.is_unspaced ? std::min(unspaced + 1, kLongestPhrase) : 0;
    for (std::size_t length = std::max<std::size_t>(unspaced, 2); length > 1; --length) {
      hashes[length - 1] = hashes[length - 2] * kGolden + link.hash;
      use(key_of(hashes[length - 1]), Places{at + 1 - std::min(length, at + 1), at + 1});
    }
    if (at > 0 && at < kWordsWithGaps)
      use(key_of(before_last * kGolden * kGolden + link.hash),
          Places{at > 1 ? at - 2 : at, at + 1, 2});
    before_last = std::exchange(hashes[0], link.hash);
  }
  use(key_of(hashes[0] * kGolden + kEmptyHash), Places{count - 1, count});
}

}  // namespace zipfvec::classify
