#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/limits.h"
#include "base/os/pages.h"
#include "base/prefetch.h"
#include "base/random.h"

namespace zipfvec {

inline constexpr WordId kNoWord = 0xFFFF'FFFE;

/// A word with its hash. Its head and tag stand in the table, and hold all of a short word, so most
/// words are found without reading their text.
struct WordKey {
  static constexpr std::size_t kShortBytes = 11;

  std::string_view text;
  std::uint64_t head = 0;  ///< The first eight bytes.
  std::uint64_t hash = 0;
  /// Never zero. A short word's other bytes and its length, or else bits of the hash.
  std::uint32_t tag = 0;

  WordKey() = default;
  explicit WordKey(std::string_view word) : text(word) {
    std::array<char, 16> bytes{};
    word.copy(bytes.data(), bytes.size());
    finish(bytes.data());
  }

  /// Faster, for a word that has 16 readable bytes from its start.
  static WordKey padded(std::string_view word) {
    WordKey key;
    key.set_padded(word);
    return key;
  }
  /// The same in place. Copying a key that was just made stalls the CPU.
  void set_padded(std::string_view word) {
    text = word;
    finish(word.data());
  }

  /// For a word that is part of `whole`.
  static WordKey within(std::string_view word, std::string_view whole) {
    return whole.data() + whole.size() - word.data() >= 16 ? padded(word) : WordKey(word);
  }

  [[nodiscard]] bool is_short() const { return text.size() <= kShortBytes; }

 private:
  static std::uint64_t load(const char* bytes) {
    std::uint64_t value = 0;
    std::memcpy(&value, bytes, sizeof value);
    return value;
  }

  void finish(const char* bytes) {
    constexpr std::uint64_t kOdd = 0x9E3779B97F4A7C15ULL;
    // Lengths are too random for a branch.
    static constexpr char kMasks[32] = "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF";
    const std::size_t length = std::min(text.size(), kShortBytes);
    const char* const mask = kMasks + (kShortBytes - length);
    head = load(bytes) & load(mask);
    tag = static_cast<std::uint32_t>((load(bytes + 8) & load(mask + 8)) << 8 | (length + 1));
    hash = mix(head ^ 0xD6E8FEB86659FD93ULL, kOdd + 2 * std::uint64_t{tag});
    if (is_short()) return;
    hash += text.size();
    for (std::size_t at = kShortBytes; at < text.size(); at += 8)
      hash = mix(hash ^ load(text.data() + std::min(at, text.size() - 8)), kOdd);
    tag = static_cast<std::uint32_t>(hash >> 24) | 0xFFU;
  }
};

/// Numbers distinct words 0, 1, 2... in the order they are added.
class WordIndex {
 public:
  WordIndex();
  /// For words of up to this many bytes.
  explicit WordIndex(std::size_t longest);
  WordIndex(WordIndex&&) = default;
  WordIndex& operator=(WordIndex&&) = default;
  ~WordIndex() = default;

  [[nodiscard]] std::size_t size() const { return ends_.size() - 1; }
  [[nodiscard]] std::string_view word(std::size_t id) const {
    return {text_.data() + ends_[id], ends_[id + 1] - ends_[id]};
  }
  [[nodiscard]] WordKey key(std::size_t id) const { return WordKey::within(word(id), text_); }
  /// All words end to end, and a zero before where each ends.
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const std::vector<std::size_t>& ends() const { return ends_; }
  [[nodiscard]] std::size_t bytes() const {
    return (mask_ + 1) * sizeof(Slot) + text_.capacity() + ends_.capacity() * sizeof(std::size_t);
  }

  /// Makes room for this many words in all.
  void reserve(std::size_t count);

  void prefetch(const WordKey& key) const { prefetch_line(slots_.as<Slot>() + (key.hash & mask_)); }

  /// Calls `use` with `key_at` of 0 to `count`, in batches whose cache misses overlap.
  template <class KeyAt, class Use>
  void in_batches(std::size_t count, KeyAt key_at, Use use) const {
    std::array<WordKey, 64> keys;
    for (std::size_t first = 0; first < count; first += keys.size()) {
      const std::span batch = std::span(keys).first(std::min(keys.size(), count - first));
      for (std::size_t at = first; WordKey & next : batch) prefetch(next = key_at(at++));
      for (const WordKey& next : batch) use(next);
    }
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

  [[nodiscard]] Slot& probe(const WordKey& key) const {
    for (std::size_t at = key.hash;; ++at) {
      Slot& slot = slots_.as<Slot>()[at & mask_];
      if (slot.head == key.head && slot.tag == key.tag &&
          (key.is_short() || word(slot.id) == key.text))
        return slot;
      if (slot.tag == 0) return slot;
    }
  }

  WordId insert(Slot& slot, const WordKey& key);
  void rehash(std::size_t slots);

  std::size_t longest_, mask_ = 255;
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
  /// Counts one more of each of `ids` that is a word. In bulk, their cache misses overlap.
  void count(std::span<const WordId> ids) {
    counts.resize(words.size());
    for (const WordId id : ids) {
      if (id < kNoWord) ++counts[id];
    }
  }
  [[nodiscard]] std::size_t size() const { return counts.size(); }
  [[nodiscard]] std::size_t bytes() const {
    return words.bytes() + counts.capacity() * sizeof counts[0];
  }
};

}  // namespace zipfvec
