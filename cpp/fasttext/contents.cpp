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
  const auto shared = std::make_shared<const File>(std::move(file));
  return {shared->name(), shared->size(),
          [shared](std::uint64_t offset, void* destination, std::size_t size) {
            shared->read_at(offset, destination, size);
            shared->require_unchanged();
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
