#include "fasttext/splitter.h"

#include "base/error.h"

namespace zipfvec::fasttext {
namespace {

char* put_code(std::uint32_t code, char* next) {
  const auto put = [&](std::uint32_t byte) { *next++ = static_cast<char>(byte); };
  const auto put_six = [&](int shift) { put(0x80 | (code >> shift & 0x3F)); };
  if (code < 0x80) {
    put(code == 0 ? ' ' : code);
  } else if (code < 0x800) {
    put(0xC0 | code >> 6), put_six(0);
  } else if (code >> 7 == 0xDC80 >> 7) {
    put(code);
  } else if (code < 0x10000) {
    put(0xE0 | code >> 12), put_six(6), put_six(0);
  } else {
    put(0xF0 | code >> 18), put_six(12), put_six(6), put_six(0);
  }
  return next;
}

/// Blocks of plain ASCII are copied at once.
template <class Code>
char* put_codes(std::span<const Code> codes, char* next) {
  constexpr std::size_t kBlock = 32;
  for (; codes.size() >= kBlock; codes = codes.subspan(kBlock)) {
    std::array<char, kBlock> narrow;
    Code high = 0;
    for (std::size_t at = 0; at < kBlock; ++at) {
      narrow[at] = static_cast<char>(codes[at]);
      high |= codes[at] | static_cast<Code>(codes[at] - 1);
    }
    if (high < 0x80) {
      next = std::ranges::copy(narrow, next).out;
    } else {
      for (const Code code : codes.first(kBlock)) next = put_code(code, next);
    }
  }
  for (const Code code : codes) next = put_code(code, next);
  return next;
}

}  // namespace

std::string_view Splitter::encode(Text text) {
  constexpr std::size_t kUsualRoom = 1 << 18;  // A larger one is kept for one text only.
  const std::size_t most =
      text.length * std::min(text.width + 1, 4) + 1 + kLineEndWord.size() + kTextPadding;
  if (const std::size_t room = std::max(most, kUsualRoom); room != room_)
    bytes_.reset(new char[room_ = room]);
  char* end = bytes_.get();
  text.visit([&](auto codes) { end = put_codes(codes, end); });
  if (text.lines == Lines::kOne &&
      std::string_view(bytes_.get(), end).find('\n') != std::string_view::npos)
    throw Error("predict processes one line at a time (remove '\\n')");
  *end++ = ' ';
  if (text.lines != Lines::kUnended) end = std::ranges::copy(kLineEndWord, end).out;
  std::fill_n(end, kTextPadding, ' ');
  return {bytes_.get(), end};
}

}  // namespace zipfvec::fasttext
