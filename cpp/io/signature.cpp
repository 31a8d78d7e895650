#include "io/signature.h"

#include <algorithm>
#include <array>
#include <bitset>

#include "base/error.h"
#include "base/text.h"

namespace zipfvec {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::size_t offset;
  std::string_view bytes;
  const char* description;
};

constexpr const char* kUtf16 = "UTF-16 text: convert it first, as with `iconv -f UTF-16 -t UTF-8`";
constexpr const char* kPickle =
    "a Python pickle; in Python, load() opens what gensim's save() wrote";

constexpr std::array kSignatures{
    Signature{0, "\xFF\xFE", kUtf16},
    Signature{0, "\xFE\xFF", kUtf16},
    Signature{0, "\x1F\x8B", "gzip data: unpack it first, as with `gzip -dc`"},
    Signature{4, "1AY&SY", "bzip2 data: unpack it first, as with `bzip2 -dc`"},
    Signature{0, "\xFD\x37zXZ", "xz data: unpack it first, as with `xz -dc`"},
    Signature{0, "\x28\xB5\x2F\xFD", "zstd data: unpack it first, as with `zstd -dc`"},
    Signature{0, "PK\x03\x04", "a zip archive: unpack it first, as with `unzip -p`"},
    Signature{
        0, "\xBA\x16\x4F\x2F",
        "a fastText model; in Python, open it with zipfvec.models.fasttext.load_facebook_vectors, "
        "or a classifier with Classifier.load"},
    Signature{0, "PAR1\x15", "a Parquet table: name the text's column with --column"},
    Signature{0, "\x80\x02", kPickle},
    Signature{0, "\x80\x03", kPickle},
    Signature{0, "\x80\x04", kPickle},
    Signature{0, "\x80\x05", kPickle},
    Signature{0, "\x89ZVCORP\n",
              "a saved zipfvec corpus, which must be given alone and as a plain file"},
    Signature{6, "\0\0{\""sv, "a safetensors file; in Python, open a zipfvec model with load()"},
};

}  // namespace

void refuse_known_format(std::string_view head, const std::string& name) {
  for (const auto& [offset, bytes, description] : kSignatures) {
    if (head.substr(std::min(offset, head.size())).starts_with(bytes)) {
      throw Error(name, " is ", description);
    }
  }
}

void require_text(std::string_view head, const std::string& name) {
  refuse_known_format(head, name);
  head = head.substr(0, 1024);
  // A stray control byte is part of a token, and one kind of them may separate fields.
  std::bitset<' '> kinds;
  std::size_t controls = 0;
  for (const char byte : head) {
    if (static_cast<unsigned char>(byte) >= ' ' || is_space(byte)) continue;
    kinds.set(static_cast<unsigned char>(byte));
    ++controls;
  }
  const bool has_nuls = static_cast<std::size_t>(std::ranges::count(head, '\0')) * 16 > head.size();
  if (has_nuls && kinds.count() <= 3 && head.find("\0\0\0\0"sv) == std::string_view::npos)
    throw Error(name, " has NUL bytes between its letters, like ", kUtf16);
  if (has_nuls || (kinds.count() >= 8 && controls * 16 > head.size())) {
    throw Error(name,
                " should be text, but is binary data: if it is an archive, such as tar or 7z, "
                "unpack it first");
  }
}

}  // namespace zipfvec
