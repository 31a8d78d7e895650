#pragma once

#include <span>
#include <vector>

#include "base/matrix.h"
#include "base/prefetch.h"
#include "classify/keys.h"

namespace zipfvec::classify {

/// A row, and a weight that grows as fewer texts have the feature. Zero for an unknown feature.
struct Feature {
  static constexpr std::size_t kMostRows = 1 << 24;

  std::uint32_t bits = 0;

  [[nodiscard]] WordId row() const { return bits >> 8; }
  [[nodiscard]] float rarity() const { return static_cast<float>(bits & 0xFF); }
  [[nodiscard]] bool is_known() const { return bits != 0; }
};

class FeatureIndex {
 public:
  /// The keys' rows follow one another from `first_row`. Without rarities, each is 1.
  FeatureIndex(std::span<const FeatureKey> keys, std::span<const std::uint8_t> rarities,
               std::size_t first_row);

  void prefetch(FeatureKey key) const { prefetch_line(slots_.as<Slot>() + (key >> shift_)); }
  [[nodiscard]] Feature find(FeatureKey key) const { return probe(key).feature; }

 private:
  struct Slot {
    FeatureKey key;
    Feature feature;
  };

  [[nodiscard]] Slot& probe(FeatureKey key) const {
    for (std::size_t at = key >> shift_;; ++at) {
      Slot& slot = slots_.as<Slot>()[at & (0xFFFF'FFFF >> shift_)];
      if (slot.key == key || !slot.feature.is_known()) return slot;
    }
  }

  int shift_;
  Pages slots_;
};

/// All that a model looks for in a text. Its first rows stand for the columns of `meanings`, and
/// the others for the keys. The word vectors must outlive it.
struct Features {
  Features(std::span<const FeatureKey> keys, std::span<const std::uint8_t> rarities,
           std::span<const FeatureKey> meaning_keys, MatrixView word_vectors);

  std::size_t rows;
  /// Word vectors, whose sum over a text gives further features.
  MatrixView meanings;
  FeatureIndex index, meaning_index;
};

/// Stands first in the spelling of a made-up word, whose one feature has the key that follows.
inline constexpr char kKeyMark = '\x02';

struct Word {
  Link link;
  Feature own, meaning;
  std::span<const Feature> runs;
};

/// Words whose features have been looked up, numbered as they are added.
class Words {
 public:
  /// These go on from the `common` ones, which threads can share.
  explicit Words(const Features& features, const Words* common = nullptr)
      : features_(features), common_(common), first_(common != nullptr ? common->size() : 0) {}

  [[nodiscard]] std::size_t size() const { return first_ + entries_.size(); }
  [[nodiscard]] std::size_t bytes() const {
    return entries_.size() * sizeof(Entry) + runs_.size() * sizeof(Feature);
  }

  WordId add(std::string_view spelling);
  void clear();

  void prefetch(WordId id) const {
    prefetch_line(id < first_ ? &common_->entries_[id] : &entries_[id - first_]);
  }
  /// Good until the next change.
  Word operator[](WordId id) const {
    const Words& owner = id < first_ ? *common_ : *this;
    const Entry& entry = owner.entries_[id - owner.first_];
    return {{entry.hash, entry.is_unspaced},
            entry.own,
            entry.meaning,
            {owner.runs_.data() + entry.first_run, entry.run_count}};
  }

 private:
  struct Entry {
    std::uint64_t hash;
    std::size_t first_run;
    Feature own, meaning;
    std::uint16_t run_count;
    bool is_unspaced;
  };

  const Features& features_;
  const Words* common_;
  std::size_t first_;
  std::vector<Entry> entries_;
  std::vector<Feature> runs_;
  std::vector<FeatureKey> keys_;
};

Link link_of(std::string_view spelling);

/// Calls `use(key)` for the word and for its runs.
template <class Use>
void for_own_keys(std::string_view spelling, const Use& use) {
  if (spelling.front() == kKeyMark) {
    FeatureKey key = 0;
    spelling.copy(reinterpret_cast<char*>(&key), sizeof key, 1);
    return use(key);
  }
  const Link link = link_of(spelling);
  use(key_of(link.hash));
  if (!link.is_unspaced) for_runs(spelling, use);
}

}  // namespace zipfvec::classify
