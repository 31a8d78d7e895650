#include "model/fasttext_file.h"

#include <algorithm>
#include <bit>

#include "base/error.h"

namespace zipfvec {
namespace {

static_assert(std::endian::native == std::endian::little);

class FastTextWriter {
 public:
  FastTextWriter(const FastTextModel& model, const ThreadPool& pool, const Sink& sink)
      : model_(model), pool_(pool), sink_(sink), columns_(model.vectors.columns) {}

  void write() {
    put_settings();
    put_words();
    const std::size_t words = model_.words.size();
    put_shape(words + model_.table.ngrams.buckets);
    put_rows(words, [&](std::size_t first, MatrixView block) {
      copy_rows(model_.vectors, first, block);
      model_.table.decompose(model_.words.subspan(first, block.rows), block, 1, pool_);
    });
    put_rows(model_.table.ngrams.buckets, [&](std::size_t first, MatrixView block) {
      for (std::size_t row = 0; row < block.rows; ++row)
        model_.table.copy_bucket(static_cast<std::uint32_t>(first + row),
                                 {block.row(row), columns_});
    });
    put_shape(words);
    put_rows(words,
             [&](std::size_t first, MatrixView block) { copy_rows(model_.outputs, first, block); });
  }

 private:
  template <class Number, class... Values>
  void put(Values... values) {
    for (const Number number : {static_cast<Number>(values)...})
      pending_.append(reinterpret_cast<const char*>(&number), sizeof number);
  }

  void put_settings() {
    constexpr int kMagic = 793'712'314, kVersion = 12;
    const Settings& settings = model_.settings;
    const Ngrams ngrams = model_.table.ngrams;
    put<std::int32_t>(kMagic, kVersion, columns_, settings.window, settings.epochs,
                      settings.min_count, settings.noise_count(), model_.word_ngrams,
                      settings.noise_count() > 0 ? 2 : 1, settings.cbow != 0 ? 1 : 2,
                      ngrams.buckets, ngrams.shortest, ngrams.buckets > 0 ? ngrams.longest : 0,
                      model_.rate_update);
    put<double>(settings.sample);
  }

  void put_words() {
    put<std::int32_t>(model_.words.size(), model_.words.size(), 0);
    put<std::int64_t>(model_.tokens, -1);
    for (std::size_t row = 0; const std::string_view word : model_.words) {
      if (word.find('\0') != std::string_view::npos)
        throw Error("fastText's format cannot hold word ", row, ", which has a NUL byte");
      pending_.append(word).push_back('\0');
      put<std::int64_t>(model_.counts[row++]);
      put<std::int8_t>(0);
    }
  }

  void put_shape(std::size_t rows) {
    put<std::int8_t>(0);
    put<std::int64_t>(rows, columns_);
    sink_(pending_);
    pending_.clear();
  }

  template <class Fill>
  void put_rows(std::size_t count, const Fill& fill) {
    const std::size_t most = 1 + (std::size_t{1} << 20) / columns_;
    std::vector<float> numbers;
    for (std::size_t first = 0; first < count; first += most) {
      const std::size_t rows = std::min(most, count - first);
      numbers.assign(rows * columns_, 0);
      fill(first, MatrixView{numbers.data(), rows, columns_, columns_});
      sink_({reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(float)});
      pool_.poll();
    }
  }

  void copy_rows(MatrixView from, std::size_t first, MatrixView block) const {
    for (std::size_t row = first; row < std::min(from.rows, first + block.rows); ++row)
      std::copy_n(from.row(row), columns_, block.row(row - first));
  }

  const FastTextModel& model_;
  const ThreadPool& pool_;
  const Sink& sink_;
  std::size_t columns_;
  std::string pending_;
};

}  // namespace

void write_fasttext(const FastTextModel& model, const ThreadPool& pool, const Sink& sink) {
  if (model.counts.size() != model.words.size() || model.vectors.rows != model.words.size() ||
      (model.outputs.rows > 0 && model.outputs.columns != model.vectors.columns))
    throw Error("the weights do not match the vocabulary and settings");
  FastTextWriter(model, pool, sink).write();
}

}  // namespace zipfvec
