#include "corpus/lexicon.h"

namespace zipfvec {
namespace {

/// Stands before each word's bytes.
struct Entry {
  std::uint64_t count;
  WordId id;
  std::uint32_t length;
};

}  // namespace

Lexicon::Lexicon(const WordCounts& table, BlobStore& store) : size_(table.size()) {
  std::array<std::string, kGroups> packed;
  for (WordId id = 0; id < size_; ++id) {
    const WordKey key(table.words.word(id));
    const Entry entry{table.counts[id], id, static_cast<std::uint32_t>(key.text.size())};
    packed[key.hash >> 56]
        .append(reinterpret_cast<const char*>(&entry), sizeof entry)
        .append(key.text);
  }
  for (std::size_t group = 0; group < kGroups; ++group) {
    groups_[group] = store.put(packed[group].data(), packed[group].size());
  }
}

void Lexicon::visit_group(std::size_t group, const BlobStore& store, const Visitor& visitor) const {
  std::string packed(groups_[group].size, '\0');
  store.read(groups_[group], packed.data());
  for (std::string_view rest = packed; !rest.empty();) {
    Entry entry{};
    std::memcpy(&entry, rest.data(), sizeof entry);
    visitor(rest.substr(sizeof entry, entry.length), entry.id, entry.count);
    rest.remove_prefix(sizeof entry + entry.length);
  }
}

}  // namespace zipfvec
