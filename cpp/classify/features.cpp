#include "classify/features.h"

#include <bit>

#include "base/error.h"
#include "classify/alphabet.h"

namespace zipfvec::classify {

FeatureIndex::FeatureIndex(std::span<const FeatureKey> keys, std::span<const std::uint8_t> rarities,
                           std::size_t first_row)
    : shift_(std::countl_zero(static_cast<std::uint32_t>(2 * keys.size() + 1))) {
  constexpr std::size_t kAhead = 8;
  if (first_row + keys.size() > Feature::kMostRows)
    throw Error("a classifier can have at most ", Feature::kMostRows, " features");
  slots_ = Pages(sizeof(Slot) << (32 - shift_));
  for (std::size_t at = 0; at < keys.size(); ++at) {
    prefetch(keys[std::min(at + kAhead, keys.size() - 1)]);
    const std::uint32_t rarity = rarities.empty() ? 1 : std::max<std::uint32_t>(rarities[at], 1);
    Slot& slot = probe(keys[at]);
    if (!slot.feature.is_known())
      slot = {keys[at], {static_cast<std::uint32_t>(first_row + at) << 8 | rarity}};
  }
}

namespace {

template <class Value>
std::span<const Value> one_each(std::span<const Value> values, std::size_t count) {
  if (values.size() != count) throw Error("the features' tables do not match");
  return values;
}

}  // namespace

Features::Features(std::span<const FeatureKey> keys, std::span<const std::uint8_t> rarities,
                   std::span<const FeatureKey> meaning_keys, MatrixView word_vectors)
    : rows(word_vectors.columns + keys.size()),
      meanings(word_vectors),
      index(keys, one_each(rarities, keys.size()), meanings.columns),
      meaning_index(one_each(meaning_keys, meanings.rows), {}, 0) {}

Link link_of(std::string_view spelling) {
  return {hash_of(spelling), spelling.front() == kUnspacedMark};
}

WordId Words::add(std::string_view spelling) {
  keys_.clear();
  for_own_keys(spelling, [&](FeatureKey key) {
    features_.index.prefetch(key);
    keys_.push_back(key);
  });
  const Link link = link_of(spelling);
  Entry entry{link.hash, runs_.size(),    {}, features_.meaning_index.find(key_of(link.hash)),
              0,         link.is_unspaced};
  for (const FeatureKey key : keys_) {
    const Feature feature = features_.index.find(key);
    if (!is_run(key)) entry.own = feature;
    if (is_run(key) && feature.is_known()) runs_.push_back(feature);
  }
  entry.run_count = static_cast<std::uint16_t>(runs_.size() - entry.first_run);
  entries_.push_back(entry);
  return static_cast<WordId>(size() - 1);
}

void Words::clear() {
  entries_.clear();
  runs_.clear();
}

}  // namespace zipfvec::classify
