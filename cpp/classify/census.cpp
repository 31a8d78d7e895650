#include "classify/census.h"

#include <utility>

namespace zipfvec::classify {
namespace {

// The sample ends at either. The table then takes 400 MB.
constexpr std::size_t kMostWords = 32'000'000, kMostFeatures = 16'000'000;

class Tallies {
 public:
  struct Slot {
    FeatureKey key;
    std::uint32_t last_text;  ///< From 1, so zero in a free slot.
    std::uint32_t count : 31, is_precious : 1;
  };

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::span<Slot> slots() const {
    return {slots_.as<Slot>(), std::size_t{1} << (32 - shift_)};
  }

  void prefetch(FeatureKey key) const { prefetch_line(&slots()[key >> shift_]); }

  void add(FeatureKey key, std::uint32_t text, bool is_precious) {
    Slot& slot = probe(key);
    size_ += slot.last_text == 0 ? 1 : 0;
    slot.key = key;
    slot.count += std::exchange(slot.last_text, text) != text ? 1 : 0;
    slot.is_precious |= is_precious ? 1 : 0;
    if (8 * size_ > 5 * slots().size()) grow();
  }

 private:
  [[nodiscard]] Slot& probe(FeatureKey key) const {
    const std::span all = slots();
    for (std::size_t at = key >> shift_;; ++at) {
      Slot& slot = all[at & (all.size() - 1)];
      if (slot.key == key || slot.last_text == 0) return slot;
    }
  }

  void grow() {
    const std::span earlier = slots();
    const Pages kept = std::exchange(slots_, Pages(2 * earlier.size_bytes()));
    --shift_;
    for (const Slot& slot : earlier) {
      if (slot.last_text != 0) probe(slot.key) = slot;
    }
  }

  int shift_ = 20;
  Pages slots_{sizeof(Slot) << (32 - shift_)};
  std::size_t size_ = 0;
};

}  // namespace

Census::Census(const TrainingTexts& all, std::span<const std::uint8_t> counted,
               std::span<const std::uint8_t> precious, std::uint32_t fewest,
               const ThreadPool& pool) {
  const WordIndex& spellings = all.vocabulary.words;
  Tallies tallies;
  std::size_t words_seen = 0;
  std::vector<std::uint32_t> last_texts(spellings.size());
  std::vector<FeatureKey> waiting;
  const auto count = [&](std::uint64_t number, std::span<const WordId> words) {
    if (number >= std::min(counted.size(), precious.size()) || counted[number] == 0) return;
    const bool is_precious = precious[number] != 0;
    if (!is_precious && (words_seen >= kMostWords || tallies.size() >= kMostFeatures)) return;
    const auto text = static_cast<std::uint32_t>(++texts);
    words_seen += words.size();
    const auto flush = [&] {
      for (const FeatureKey key : waiting) tallies.add(key, text, is_precious);
      waiting.clear();
    };
    const auto add = [&](FeatureKey key, auto... /*places*/) {
      tallies.prefetch(key);
      waiting.push_back(key);
      if (waiting.size() == 256) flush();
    };
    for (const WordId id : words) {
      if (std::exchange(last_texts[id], text) != text) for_own_keys(spellings.word(id), add);
    }
    for_phrases(
        words.size(), [&](std::size_t at) { return link_of(spellings.word(words[at])); }, add);
    flush();
  };
  all.for_each(count, pool);
  for (const Tallies::Slot& slot : tallies.slots()) {
    if (slot.last_text == 0 || (slot.count < fewest && slot.is_precious == 0)) continue;
    keys.push_back(slot.key);
    counts.push_back(slot.count);
    are_precious.push_back(slot.is_precious);
  }
}

}  // namespace zipfvec::classify
