#include "corpus/lexicon.h"

namespace zipfvec {
namespace {

/// Stands before each word's bytes.
struct Entry {
  std::uint64_t count;
  WordId id;
  std::uint32_t length;
};

void append(std::string& packed, const WordCounts& table, WordId id) {
  const std::string_view word = table.words.word(id);
  const Entry entry{table.counts[id], id, static_cast<std::uint32_t>(word.size())};
  packed.append(reinterpret_cast<const char*>(&entry), sizeof entry).append(word);
}

void visit(std::string_view packed, const Lexicon::Visitor& visitor) {
  while (!packed.empty()) {
    Entry entry{};
    packed.copy(reinterpret_cast<char*>(&entry), sizeof entry);
    const std::string_view word = packed.substr(sizeof entry, entry.length);
    visitor(WordKey::within(word, packed), entry.id, entry.count);
    packed = packed.substr(sizeof entry + entry.length);
  }
}

}  // namespace

std::string pack_counts(const WordCounts& table, std::uint64_t min_count) {
  std::string packed;
  for (WordId id = 0; id < table.size(); ++id) {
    if (table.counts[id] >= min_count) append(packed, table, id);
  }
  return packed;
}

WordCounts sum_packed_counts(std::span<const std::string> packs) {
  WordCounts sums;
  for (const std::string& packed : packs) {
    visit(packed, [&](const WordKey& word, WordId, std::uint64_t count) { sums.add(word, count); });
  }
  return sums;
}

Lexicon::Lexicon(const WordCounts& table, BlobStore& store) : size_(table.size()) {
  std::array<std::string, kGroups> packed;
  for (WordId id = 0; id < size_; ++id) append(packed[table.words.key(id).hash >> 56], table, id);
  for (std::size_t group = 0; group < kGroups; ++group) {
    groups_[group] = store.put(packed[group].data(), packed[group].size());
  }
}

void Lexicon::visit_group(std::size_t group, const BlobStore& store, const Visitor& visitor) const {
  std::string packed(groups_[group].size, '\0');
  store.read(groups_[group], packed.data());
  visit(packed, visitor);
}

}  // namespace zipfvec
