#pragma once

#include <utility>

#include "classify/alphabet.h"
#include "corpus/tokenizer.h"
#include "corpus/vocabulary.h"

namespace zipfvec::fasttext {

using classify::Lines;
using classify::Text;

/// One thread's way from a text to its tokens. They are split at ASCII white space and NUL, and the
/// last is the line's end. A literal `</s>` is that end.
class Splitter {
 public:
  static constexpr std::size_t kBatch = 256;

  /// Calls `use(tokens)` for batch after batch. The tokens last until the next text, and their
  /// slots in `index` are on their way to the cache.
  template <class Index, class Use>
  void split(Text text, const Index& index, const Use& use) {
    std::array<std::string_view, kBatch> spellings;
    std::size_t count = 0;
    bool has_ended = false;
    const auto hand_over = [&] {
      std::size_t at = 0;
      for (; at < count && !has_ended; ++at) {
        WordKey& key = tokens_[at];
        key.set_padded(spellings[at]);
        index.prefetch(key);
        has_ended = key.head == line_end_.head && key.tag == line_end_.tag;
      }
      use(std::span<const WordKey>(tokens_).first(at));
      count = 0;
    };
    const auto add = [&](std::string_view token) {
      spellings[count++] = token;
      if (count == kBatch) hand_over();
    };
    tokenize(encode(text), add, [] {});
    hand_over();
  }

 private:
  /// As padded UTF-8, with spaces for NULs and with the line's end. An escaped byte becomes that
  /// byte again.
  std::string_view encode(Text text);

  std::unique_ptr<char[]> bytes_;
  std::size_t room_ = 0;
  std::array<WordKey, kBatch> tokens_;
  const WordKey line_end_{kLineEndWord};
};

}  // namespace zipfvec::fasttext
