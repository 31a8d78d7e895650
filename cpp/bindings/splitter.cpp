#include "bindings/splitter.h"

#include "corpus/tokenizer.h"

namespace zipfvec {
namespace {

constexpr std::size_t kMostCachedBytes = std::size_t{1} << 24;
constexpr std::size_t kLongestCached = 100;

bool is_ascii(std::string_view text) {
  unsigned char bits = 0;
  for (const char byte : text) bits |= static_cast<unsigned char>(byte);
  return bits < 0x80;
}

}  // namespace

Splitter::Splitter(const py::bytes& folding, py::function split)
    : folding_(folding), split_(std::move(split)) {
  folding_.resize(256);
}

void Splitter::append(std::string_view text, std::string& tokens) {
  if (folded_.size() < text.size() + kTextPadding) folded_.resize(text.size() + kTextPadding);
  std::ranges::transform(text, folded_.data(),
                         [table = folding_.data()](unsigned char byte) { return table[byte]; });
  const char* rest = folded_.data();
  const std::string_view folded(rest, text.size());
  const auto replace = [&](std::string_view piece) {
    if (is_ascii(piece)) return;
    tokens.append(rest, piece.data()).append(tokens_of(piece));
    rest = piece.data() + piece.size();
  };
  if (!is_ascii(text)) tokenize(folded, replace, [] {});
  tokens.append(rest, folded.data() + folded.size());
}

std::string_view Splitter::tokens_of(std::string_view piece) {
  const WordKey key = WordKey::padded(piece);
  if (const WordId id = pieces_.find(key); id != kNoWord) return tokens_[id];
  if (pieces_.bytes() > kMostCachedBytes) {
    pieces_ = {};
    tokens_.clear();
  }
  latest_ = py::str(" ").attr("join")(split_(text_object(piece))).cast<std::string>();
  if (piece.size() <= kLongestCached) {
    pieces_.intern(key);
    tokens_.push_back(latest_);
  }
  return latest_;
}

}  // namespace zipfvec
