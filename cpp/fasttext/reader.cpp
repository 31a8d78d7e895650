#include <utility>

#include "base/error.h"
#include "base/os/machine.h"
#include "base/text.h"
#include "fasttext/contents.h"

namespace zipfvec::fasttext {
namespace {

constexpr std::size_t kCentroids = 256;

/// A row is cut into parts, and each has a byte that names one of that part's centroids.
struct Quantiser {
  void decode(const char* codes, float* row) const {
    for (std::size_t first = 0; first < columns; first += width) {
      const std::size_t size = std::min(width, columns - first);
      const std::size_t code = static_cast<unsigned char>(*codes++);
      const float* const centroid = &centroids[first * kCentroids + code * size];
      for (std::size_t at = 0; at < size; ++at) row[first + at] = centroid[at];
    }
  }

  std::size_t columns, parts, width;
  std::vector<float> centroids;
};

/// No size in the file is trusted before the bytes that it promises are known to be there.
class FileReader {
 public:
  explicit FileReader(const Source& source) : source_(source) {}

  Contents read() {
    is_marked_ = take<std::int32_t>() == kMark;
    at_ = is_marked_ ? at_ : 0;
    found_.version = is_marked_ ? take<std::int32_t>() : 0;
    if (found_.version > kNewestVersion)
      throw Error(source_.name, " has fastText's format ", found_.version,
                  ", newer than any known");
    read_header();
    read_dictionary();
    const bool is_quantised = is_marked_ && take<char>() != 0;
    require(is_quantised || !found_.kept, "it is pruned, but not quantised");
    if (is_quantised) hold_file();
    const std::size_t rows =
        found_.words +
        (found_.kept ? found_.kept->size() : static_cast<std::size_t>(found_.header.bucket));
    found_.inputs = is_quantised ? coded_matrix(rows) : plain_matrix(rows);
    const bool has_coded_outputs = is_marked_ && take<char>() != 0 && is_quantised;
    const std::size_t outputs = found_.is_classifier() ? found_.labels() : found_.words;
    found_.outputs = has_coded_outputs ? coded_matrix(outputs) : plain_matrix(outputs);
    require(at_ == source_.size, "it has bytes after its end");
    if (found_.is_classifier() && !has_coded_outputs) found_.outputs = found_.outputs.in_memory({});
    return found_;
  }

 private:
  template <class... Parts>
  void require(bool holds, const Parts&... fault) const {
    if (!holds) throw Error(source_.name, " is a damaged fastText model: ", fault...);
  }

  /// Returns where the items start.
  std::uint64_t skip(std::uint64_t count, std::uint64_t size = 1) {
    if (count > (source_.size - at_) / size)
      throw CutShortError(source_.name, " is a fastText model that is cut short");
    return std::exchange(at_, at_ + count * size);
  }

  template <class Value>
  Value take() {
    Value value;
    source_.read(skip(sizeof value), &value, sizeof value);
    return value;
  }

  template <class Value>
  std::vector<Value> take(std::uint64_t count) {
    const std::uint64_t start = skip(count, sizeof(Value));
    std::vector<Value> values(count);
    source_.read(start, values.data(), count * sizeof(Value));
    return values;
  }

  void read_header() {
    Header& header = found_.header = take<Header>();
    require(header.dim > 0 && header.bucket >= 0, "a size is negative or zero");
    require(header.loss >= kTree && header.loss <= kOneVsAll && header.model >= kCbow &&
                header.model <= kSupervised,
            "its loss or its kind is unknown");
    if (found_.is_classifier() && found_.version < kNewestVersion) header.maxn = 0;
    require(header.dim <= kMaxDimension, "its dim is over ", kMaxDimension);
    require(header.maxn <= kMaxNgram && (header.maxn >= 0 || !found_.is_classifier()),
            "its maxn is not from 0 to ", kMaxNgram);
    require(!found_.is_classifier() || header.word_ngrams <= kMostPhraseWords,
            "its wordNgrams is over ", kMostPhraseWords);
  }

  void read_dictionary() {
    const auto [count, words, labels] = take<std::array<std::int32_t, 3>>();
    require(words >= 0 && labels >= 0 && count == std::int64_t{words} + labels,
            "its sizes disagree");
    require(labels > 0 || !found_.is_classifier(), "it has no labels");
    found_.words = static_cast<std::size_t>(words);
    found_.tokens = take<std::int64_t>();
    const std::int64_t kept = is_marked_ ? take<std::int64_t>() : -1;
    found_.entries = read_entries(static_cast<std::size_t>(count));
    if (kept < 0) return;
    found_.kept = std::make_shared<std::vector<KeptBucket>>(take<KeptBucket>(kept));
    for (const auto [bucket, row] : *found_.kept)
      require(std::int64_t{bucket} < found_.header.bucket && row < kept, "a bucket has no row");
  }

  std::shared_ptr<WordCounts> read_entries(std::size_t count) {
    constexpr std::size_t kTail = 1 + sizeof(std::int64_t) + 1;  // NUL, the count and the type.
    constexpr std::size_t kMostReserved = 1 << 23;
    auto entries = std::make_shared<WordCounts>(WordCounts{WordIndex(kLongestEntry), {}});
    if (count <= (source_.size - at_) / kTail && count <= kMostReserved)
      entries->words.reserve(count), entries->counts.reserve(count);
    std::size_t room = 1 << 18;
    for (std::string block; entries->size() < count;) {
      block.resize(std::min<std::uint64_t>(room, source_.size - at_));
      source_.read(at_, block.data(), block.size());
      std::string_view rest = block;
      while (entries->size() < count) {
        const std::size_t size = std::min(rest.find('\0'), rest.size());
        if (size + kTail > rest.size()) break;
        add_entry(*entries, WordKey::within(rest.substr(0, size), rest), rest.data() + size + 1);
        rest.remove_prefix(size + kTail);
      }
      const std::size_t used = block.size() - rest.size();
      skip(used > 0 || block.size() == room ? used : block.size() + 1);
      require(used > 0 || room < kLongestEntry, "a word is over 64 MB, or has no end");
      room *= used > 0 ? 1 : 2;
    }
    return entries;
  }

  void add_entry(WordCounts& entries, const WordKey& word, const char* count_and_type) const {
    std::int64_t count = 0;
    std::memcpy(&count, count_and_type, sizeof count);
    require(count >= 0, "a count is negative");
    const std::size_t id = entries.size();
    require(!found_.is_classifier() || count_and_type[sizeof count] == (id < found_.words ? 0 : 1),
            "its words and labels are mixed");
    if (entries.add(word, static_cast<std::uint64_t>(count)) != id)
      require(false, quote(word.text), " is listed twice");
  }

  void hold_file() {
    require_memory(static_cast<double>(source_.size), source_.name);
    const auto bytes = std::make_shared<std::string>(source_.size, '\0');
    source_.read(0, bytes->data(), bytes->size());
    found_.quantised = bytes;
  }

  StoredMatrix shaped(std::size_t rows) {
    const auto [given_rows, columns] = take<std::array<std::uint64_t, 2>>();
    const auto dim = static_cast<std::size_t>(found_.header.dim);
    require(given_rows == rows && columns == dim, "a matrix is (", given_rows, ", ", columns,
            "), not (", rows, ", ", dim, ")");
    return {rows, dim};
  }

  StoredMatrix plain_matrix(std::size_t rows) {
    StoredMatrix matrix = shaped(rows);
    const std::size_t row_bytes = matrix.columns * sizeof(float);
    const std::uint64_t start = matrix.start.emplace(skip(rows, row_bytes));
    matrix.read_unscaled = [read = source_.read, start, row_bytes](std::size_t first,
                                                                   MatrixView block) {
      read(start + first * row_bytes, block.data, block.rows * row_bytes);
    };
    return matrix;
  }

  std::shared_ptr<const Quantiser> quantiser(std::size_t columns) {
    const auto [dim, parts, width, last] = take<std::array<std::uint32_t, 4>>();
    require(dim == columns && parts > 0 && last > 0 && last <= width &&
                std::uint64_t{parts - 1} * width + last == dim,
            "a quantiser does not fit its matrix");
    return std::make_shared<Quantiser>(
        Quantiser{columns, parts, width, take<float>(columns * kCentroids)});
  }

  StoredMatrix coded_matrix(std::size_t rows) {
    const bool has_norms = take<char>() != 0;
    StoredMatrix matrix = shaped(rows);
    const auto size = take<std::uint32_t>();
    const char* const codes = found_.quantised->data() + skip(size);
    const auto parts = quantiser(matrix.columns);
    require(size == rows * parts->parts, "its codes do not fit its matrix");
    matrix.read_unscaled = [file = found_.quantised, codes, parts](std::size_t first,
                                                                   MatrixView block) {
      for (std::size_t row = 0; row < block.rows; ++row)
        parts->decode(codes + (first + row) * parts->parts, block.row(row));
    };
    if (!has_norms) return matrix;
    const char* const norm_codes = found_.quantised->data() + skip(rows);
    const auto norms = quantiser(1);
    const auto scales = std::make_shared<std::vector<float>>(rows);
    for (std::size_t row = 0; row < rows; ++row) norms->decode(norm_codes + row, &(*scales)[row]);
    matrix.scales = scales;
    return matrix;
  }

  const Source& source_;
  std::uint64_t at_ = 0;
  bool is_marked_ = false;
  Contents found_;
};

}  // namespace

Contents read_contents(const Source& source) { return FileReader(source).read(); }

}  // namespace zipfvec::fasttext
