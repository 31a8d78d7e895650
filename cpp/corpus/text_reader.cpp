#include "corpus/text_reader.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "corpus/tokenizer.h"
#include "io/signature.h"

namespace zipfvec {
namespace {

constexpr std::size_t kBlockBytes = std::size_t{1} << 17;
constexpr std::size_t kPendingBytes = std::size_t{1} << 23;

[[noreturn]] void refuse_long_token() {
  throw Error("a token is over the limit of ", kMaxTokenBytes,
              " bytes; are the words separated by spaces?");
}

/// The first place at or after `at` where the text can be split.
template <class ReadAt>
std::uint64_t next_boundary(const ReadAt& read, std::uint64_t size, std::uint64_t at) {
  if (at == 0) return 0;
  std::array<char, 256> bytes{};
  for (std::uint64_t first = at - 1; first + 1 < size; first += bytes.size() - 1) {
    if (first > at + kMaxTokenBytes) refuse_long_token();
    const std::size_t count = std::min<std::uint64_t>(bytes.size(), size - first);
    read(first, bytes.data(), count);
    for (std::size_t i = 1; i < count; ++i) {
      if (is_boundary(bytes[i - 1], bytes[i])) return first + i;
    }
  }
  return size;
}

}  // namespace

void TextReader::tokenize_range(const ReadAt& read, std::uint64_t size, std::uint64_t first,
                                std::uint64_t last) {
  const std::size_t blocks = (last - first + kBlockBytes - 1) / kBlockBytes;
  const std::size_t first_block = corpus_.extend(blocks);
  std::vector<std::string> buffers(static_cast<std::size_t>(corpus_.pool().threads));
  corpus_.pool().for_each(blocks, [&](std::size_t block, const PoolThread& thread) {
    const std::uint64_t at = first + block * kBlockBytes;
    try {
      const std::uint64_t begin = next_boundary(read, size, at);
      const std::size_t length =
          next_boundary(read, size, std::min(last, at + kBlockBytes)) - begin;
      std::string& text = buffers[static_cast<std::size_t>(thread.index)];
      text.resize(length + kTextPadding);
      read(begin, text.data(), length);
      corpus_.writer(thread.index).add_text({text.data(), length});
    } catch (const Error& error) {
      throw Error(name_, ": ", error.what());
    }
    corpus_.commit(corpus_.writer(thread.index), first_block + block);
  });
}

void TextReader::tokenize_pending(std::size_t size) {
  tokenize_range(
      [&](std::uint64_t offset, char* to, std::size_t count) { pending_.copy(to, count, offset); },
      size, 0, size);
  pending_.erase(0, size);
}

void TextReader::flush() { tokenize_pending(pending_.size()); }

void TextReader::end_sentence() {
  pending_.append(" \n");
  corpus_.discount_line_end();
}

void TextReader::add_file(File& file) {
  if (file.is_regular() && file.size() > kMaxTokenBytes) return add_range(file, 0, file.size());
  add_stream([&](std::span<char> buffer) { return file.read(buffer, corpus_.pool().poll); },
             file.name());
  file.require_unchanged(true);
}

void TextReader::add_range(const File& file, std::uint64_t first, std::uint64_t last) {
  flush();
  name_ = file.name();
  const std::uint64_t file_size = std::max(file.size(), last);
  std::string head(std::min<std::uint64_t>(file_size, 1024), '\0');
  file.read_at(0, head.data(), head.size());
  require_text(head, name_);
  const std::uint64_t bom = head.size() - without_bom(head).size();
  tokenize_range([&](std::uint64_t offset, char* to,
                     std::size_t size) { file.read_at(bom + offset, to, size); },
                 file_size - bom, std::max(first, bom) - bom, std::max(last, bom) - bom);
  char last_byte = 0;
  file.read_at(file_size - 1, &last_byte, 1);
  file.require_unchanged(true);
  if (last < file_size || last_byte != '\n') end_sentence();
}

void TextReader::add_stream(const Tap& read, const std::string& name) {
  name_ = name;
  std::string piece(std::size_t{1} << 16, '\0');
  std::uint64_t total = 0;
  while (const std::size_t got = read(piece)) {
    std::string_view text(piece.data(), got);
    if (total == 0) require_text(text, name);
    pending_.append(total == 0 ? without_bom(text) : text);
    total += got;
    if (pending_.size() < kPendingBytes) continue;
    std::size_t cut = pending_.size() - 1;
    while (cut > 0 && !is_boundary(pending_[cut - 1], pending_[cut])) --cut;
    tokenize_pending(pending_.size() - cut > kMaxTokenBytes + 2 ? pending_.size() : cut);
  }
  if (total > 0 && !pending_.ends_with('\n')) end_sentence();
  // Only a long stream can hold a token over the limit, which must be blamed on the right file.
  if (total > kMaxTokenBytes) flush();
}

}  // namespace zipfvec
