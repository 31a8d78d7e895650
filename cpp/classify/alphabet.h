#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace zipfvec::classify {

/// For a model that reads lines, as fastText's do.
enum class Lines : std::uint8_t {
  kJoined,   ///< Line breaks are spaces.
  kOne,      ///< A line break is refused.
  kUnended,  ///< As kJoined, and the text has no line end after it.
};

/// Code points of one, two or four bytes each, as a Python string holds them.
struct Text {
  const void* data;
  std::size_t length;
  int width;
  Lines lines = Lines::kJoined;

  template <class Use>
  void visit(const Use& use) const {
    if (width == 1) return use(std::span(static_cast<const std::uint8_t*>(data), length));
    if (width == 2) return use(std::span(static_cast<const std::uint16_t*>(data), length));
    use(std::span(static_cast<const std::uint32_t*>(data), length));
  }
};

/// What a character does in a text.
enum class Kind : std::uint8_t {
  kSpace,
  kHidden,    ///< It is passed over, and parts no words.
  kLetter,    ///< A run of these is a word.
  kMark,      ///< It joins whatever stands before it.
  kSign,      ///< A word by itself, as punctuation is.
  kUnspaced,  ///< The same, in a script without spaces.
};

/// Stands first in the spelling of a word of the last kind.
inline constexpr char kUnspacedMark = '\x01';

/// A word as it is spelt in a model, and its place in a text.
struct Token {
  const char* spelling;  ///< 16 bytes can be read from here.
  std::size_t size, start, end;

  [[nodiscard]] std::string_view text() const { return {spelling, size}; }
};

/// Splits texts into words. The caller knows Unicode, and describes each page of it when asked.
class Alphabet {
 public:
  static constexpr std::size_t kPageSize = 256, kMostBytes = 14;
  /// Each character's kind, and the UTF-8 that stands for it in a word.
  using Describe = std::function<std::vector<std::pair<Kind, std::string>>(std::size_t page)>;

  explicit Alphabet(Describe describe);

  /// Must come before the text is split. One thread at a time may learn, while others split.
  void learn(Text text);

  /// Calls `use(words)` for batch after batch of a text's words, which last for that call.
  template <class Use>
  void split(Text text, const Use& use) const {
    text.visit([&](auto codes) { split_codes(codes, use); });
  }

 private:
  /// A longer word is known by its start.
  static constexpr std::size_t kLongestWord = 96;

  struct Character {
    std::array<char, kMostBytes> bytes;
    std::uint8_t size;
    Kind kind;
  };
  using Page = std::array<Character, kPageSize>;

  void learn_page(std::size_t page);

  template <class Code, class Use>
  void split_codes(std::span<const Code> codes, const Use& use) const {
    constexpr std::size_t kBatch = 64;
    std::array<char, kBatch * kLongestWord + sizeof(Character)> bytes;
    std::array<Token, kBatch> tokens;
    char* word = bytes.data();
    std::size_t count = 0, size = 0, start = 0;
    bool takes_letters = false;
    for (std::size_t at = 0; at < codes.size(); ++at) {
      const Character& next = (*pages_[codes[at] / kPageSize])[codes[at] % kPageSize];
      if (next.kind != Kind::kLetter || !takes_letters) {
        if (next.kind == Kind::kHidden) continue;
        if (next.kind != Kind::kMark || size == 0) {
          tokens[count] = {word, size, start, at};
          word += size;
          if ((count += size > 0 ? 1 : 0) == kBatch) {
            use(std::span<const Token>(tokens));
            word = bytes.data(), count = 0;
          }
          *word = kUnspacedMark;
          size = next.kind == Kind::kUnspaced ? 1 : 0;
          start = at;
          takes_letters = next.kind == Kind::kLetter || next.kind == Kind::kMark;
        }
      }
      std::memcpy(word + size, &next, sizeof next);
      size = std::min(size + next.size, kLongestWord);
    }
    tokens[count] = {word, size, start, codes.size()};
    use(std::span<const Token>(tokens).first(count + (size > 0 ? 1 : 0)));
  }

  Describe describe_;
  std::array<std::unique_ptr<const Page>, 0x110000 / kPageSize> pages_;
};

}  // namespace zipfvec::classify
