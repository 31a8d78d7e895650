#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "base/limits.h"
#include "base/os/pages.h"
#include "base/random.h"

namespace zipfvec {

inline constexpr WordId kNoWord = 0xFFFF'FFFE;

/// A word with its hash. The first eight bytes stand in the table, so that most words are found
/// without reading their text.
struct WordKey {
  std::string_view text;
  std::uint64_t head = 0;
  std::uint64_t hash = 0;

  WordKey() = default;
  explicit WordKey(std::string_view word) : text(word) {
    if (!word.empty()) std::memcpy(&head, word.data(), std::min<std::size_t>(word.size(), 8));
    finish();
  }

  /// Faster, for a word that is not empty and has eight readable bytes from its start.
  static WordKey padded(std::string_view word) {
    WordKey key;
    key.text = word;
    key.head =
        load(word.data()) & (~std::uint64_t{0} >> (64 - 8 * std::min<std::size_t>(word.size(), 8)));
    key.finish();
    return key;
  }

 private:
  static std::uint64_t load(const char* bytes) {
    std::uint64_t value = 0;
    std::memcpy(&value, bytes, sizeof value);
    return value;
  }

  void finish() {
    constexpr std::uint64_t kOdd = 0x9E3779B97F4A7C15ULL;
    hash = mix(head ^ 0xD6E8FEB86659FD93ULL, kOdd + 2 * text.size());
    for (std::size_t at = 8; at < text.size(); at += 8) {
      hash = mix(hash ^ load(text.data() + std::min(at, text.size() - 8)), kOdd);
    }
  }
};

/// Numbers distinct words 0, 1, 2... in the order they are added.
class WordIndex {
 public:
  WordIndex();
  WordIndex(WordIndex&&) = default;
  WordIndex& operator=(WordIndex&&) = default;
  ~WordIndex() = default;

  [[nodiscard]] std::size_t size() const { return ends_.size() - 1; }
  [[nodiscard]] std::string_view word(std::size_t id) const {
    return {text_.data() + ends_[id], ends_[id + 1] - ends_[id]};
  }
  [[nodiscard]] std::size_t bytes() const {
    return (mask_ + 1) * sizeof(Slot) + text_.capacity() + ends_.capacity() * sizeof(std::size_t);
  }

  void prefetch(const WordKey& key) const {
    __builtin_prefetch(slots_.as<Slot>() + (key.hash & mask_));
  }

  /// The word's id, or kNoWord.
  [[nodiscard]] WordId find(const WordKey& key) const {
    const Slot& slot = probe(key);
    return slot.tag != 0 ? slot.id : kNoWord;
  }

  /// The word's id, which is `size()` before the call if the word is new.
  WordId intern(const WordKey& key) {
    Slot& slot = probe(key);
    return slot.tag != 0 ? slot.id : insert(slot, key);
  }

 private:
  struct Slot {
    std::uint64_t head;
    std::uint32_t tag;  // Zero if free.
    WordId id;
  };

  // Short words are told apart by head and length alone. Long ones keep hash bits instead.
  static std::uint32_t tag_of(const WordKey& key) {
    return key.text.size() <= 8 ? static_cast<std::uint32_t>(key.text.size()) + 1
                                : static_cast<std::uint32_t>(key.hash >> 32) | 16U;
  }

  [[nodiscard]] Slot& probe(const WordKey& key) const {
    const std::uint32_t tag = tag_of(key);
    for (std::size_t at = key.hash;; ++at) {
      Slot& slot = slots_.as<Slot>()[at & mask_];
      if (slot.head == key.head && slot.tag == tag && (tag < 16 || word(slot.id) == key.text))
        return slot;
      if (slot.tag == 0) return slot;
    }
  }

  WordId insert(Slot& slot, const WordKey& key);

  std::size_t mask_ = 255;
  Pages slots_;
  std::string text_;
  std::vector<std::size_t> ends_{0};
};

/// Distinct words, each with a count.
struct WordCounts {
  WordIndex words;
  std::vector<std::uint64_t> counts;

  WordId add(const WordKey& key, std::uint64_t count) {
    const WordId id = words.intern(key);
    if (id == counts.size()) counts.push_back(0);
    counts[id] += count;
    return id;
  }
  [[nodiscard]] std::size_t size() const { return counts.size(); }
  [[nodiscard]] std::size_t bytes() const {
    return words.bytes() + counts.capacity() * sizeof counts[0];
  }
};

}  // namespace zipfvec
