#include "fasttext/contents.h"

#include <bit>

#include "base/error.h"
#include "base/os/machine.h"

namespace zipfvec::fasttext {
namespace {

static_assert(std::endian::native == std::endian::little && sizeof(Header) == 56);

std::size_t rows_in_block(std::size_t columns) { return 1 + (std::size_t{1} << 19) / columns; }

template <class... Values>
void put(std::string& bytes, const Values&... values) {
  (bytes.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
}

void write_matrix(const StoredMatrix& matrix, const ThreadPool& pool, const Sink& sink) {
  std::string shape;
  put(shape, false, static_cast<std::int64_t>(matrix.rows),
      static_cast<std::int64_t>(matrix.columns));
  sink(shape);
  const std::size_t most = rows_in_block(matrix.columns);
  std::vector<float> numbers;
  for (std::size_t first = 0; first < matrix.rows; first += most) {
    const std::size_t rows = std::min(most, matrix.rows - first);
    numbers.resize(rows * matrix.columns);
    matrix.read(first, {numbers.data(), rows, matrix.columns, matrix.columns});
    sink({reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(float)});
    pool.poll();
  }
}

/// A file that is read long after it was opened. Caches and backups change a file's time alone, so
/// one with a new time is compared with samples of what it was.
class WatchedFile {
 public:
  explicit WatchedFile(File opened)
      : file(std::move(opened)),
        size(file.size()),
        time_(file.modification_time()),
        digest_(digest()) {}

  void read(std::uint64_t offset, void* destination, std::size_t count) {
    require(file.size() == size);
    file.read_at(offset, destination, count);
    if (const std::int64_t now = file.modification_time(); now != time_) {
      require(file.size() == size && digest() == digest_);
      time_ = now;
    }
  }

  const File file;
  const std::uint64_t size;

 private:
  void require(bool is_same) const {
    if (!is_same) throw Error(file.name(), " has changed since it was opened: load it again");
  }

  [[nodiscard]] std::size_t digest() const {
    constexpr std::uint64_t kGaps = 63;
    const std::size_t sample = std::min<std::uint64_t>(size, 1024);
    std::string bytes((kGaps + 1) * sample, '\0');
    for (std::uint64_t at = 0; at <= kGaps; ++at)
      file.read_at((size - sample) * at / kGaps, &bytes[at * sample], sample);
    return std::hash<std::string>{}(bytes);
  }

  std::atomic<std::int64_t> time_;
  const std::size_t digest_;
};

}  // namespace

StoredMatrix StoredMatrix::of(MatrixView rows, std::shared_ptr<const void> owner) {
  const auto read = [rows, owner = std::move(owner)](std::size_t first, MatrixView block) {
    for (std::size_t row = 0; row < block.rows; ++row)
      std::copy_n(rows.row(first + row), rows.columns, block.row(row));
  };
  return {.rows = rows.rows, .columns = rows.columns, .read_unscaled = read, .held = rows};
}

void StoredMatrix::read(std::size_t first, MatrixView block) const {
  read_unscaled(first, block);
  for (std::size_t row = 0; scales && row < block.rows; ++row) {
    const float scale = (*scales)[first + row];
    for (float& value : std::span(block.row(row), columns)) value *= scale;
  }
}

void StoredMatrix::read_all(MatrixView all, const ThreadPool& pool) const {
  const auto read_range = [&](std::size_t begin, std::size_t end) {
    read(begin, all.slice(begin, end - begin));
  };
  const std::size_t grain = rows_in_block(columns);
  rows <= grain ? read_range(0, rows) : pool.for_ranges(rows, grain, read_range);
}

StoredMatrix StoredMatrix::in_memory(const ThreadPool& pool) const {
  if (held.data != nullptr) return *this;
  require_memory(4.0 * static_cast<double>(rows) * static_cast<double>(columns),
                 "the model's rows");
  const auto pages = std::make_shared<Pages>(rows * columns * sizeof(float));
  const MatrixView all{pages->as<float>(), rows, columns, columns};
  read_all(all, pool);
  return of(all, pages);
}

Source Source::of(File file) {
  const auto shared = std::make_shared<WatchedFile>(std::move(file));
  return {shared->file.name(), shared->size,
          [shared](std::uint64_t offset, void* destination, std::size_t size) {
            shared->read(offset, destination, size);
          }};
}

Source Source::of(std::string_view bytes, std::string name, std::shared_ptr<const void> owner) {
  return {std::move(name), bytes.size(),
          [bytes, owner = std::move(owner)](std::uint64_t offset, void* to, std::size_t size) {
            bytes.copy(static_cast<char*>(to), size, offset);
          }};
}

void write_contents(const Contents& contents, const ThreadPool& pool, const Sink& sink) {
  if (contents.quantised) return sink(*contents.quantised);
  const WordCounts& entries = *contents.entries;
  std::string head;
  put(head, kMark, kNewestVersion, contents.header);
  for (const std::size_t count : {entries.size(), contents.words, contents.labels()})
    put(head, static_cast<std::int32_t>(count));
  put(head, contents.tokens, std::int64_t{-1});
  for (std::size_t id = 0; id < entries.size(); ++id) {
    const std::string_view word = entries.words.word(id);
    if (word.find('\0') != std::string_view::npos)
      throw Error("fastText's format cannot hold word ", id, ", which has a NUL byte");
    put(head.append(word), '\0', entries.counts[id], id >= contents.words);
  }
  sink(head);
  write_matrix(contents.inputs, pool, sink);
  write_matrix(contents.outputs, pool, sink);
}

}  // namespace zipfvec::fasttext
