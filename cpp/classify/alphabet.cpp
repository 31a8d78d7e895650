#include "classify/alphabet.h"

namespace zipfvec::classify {

Alphabet::Alphabet(Describe describe) : describe_(std::move(describe)) { learn_page(0); }

void Alphabet::learn(Text text) {
  if (text.width == 1) return;
  text.visit([&](auto codes) {
    for (const std::size_t code : codes) {
      if (!pages_[code / kPageSize]) learn_page(code / kPageSize);
    }
  });
}

void Alphabet::learn_page(std::size_t page) {
  const auto described = describe_(page);
  auto characters = std::make_unique<Page>();
  for (std::size_t at = 0; Character & character : *characters) {
    const auto& [kind, bytes] = described.at(at++);
    character.size = static_cast<std::uint8_t>(bytes.copy(character.bytes.data(), kMostBytes));
    character.kind = kind;
  }
  // The description may have let another thread learn it.
  if (!pages_[page]) pages_[page] = std::move(characters);
}

}  // namespace zipfvec::classify
