#include "fasttext/word_vectors.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace zipfvec::fasttext {
namespace {

Header header_of(const WordVectors& model) {
  const Settings& settings = model.settings;
  const Ngrams ngrams = model.table.ngrams;
  const auto narrow = [](auto number) { return static_cast<std::int32_t>(number); };
  return {.dim = narrow(model.vectors.columns),
          .ws = narrow(settings.window),
          .epoch = narrow(settings.epochs),
          .min_count = narrow(settings.min_count),
          .neg = settings.noise_count(),
          .word_ngrams = model.word_ngrams,
          .loss = settings.noise_count() > 0 ? kNoise : kTree,
          .model = settings.cbow != 0 ? kCbow : kSkipGram,
          .bucket = narrow(ngrams.buckets),
          .minn = ngrams.shortest,
          .maxn = ngrams.buckets > 0 ? ngrams.longest : 0,
          .lr_update_rate = model.rate_update,
          .t = settings.sample};
}

void copy_or_clear(MatrixView from, std::size_t first, MatrixView block) {
  for (std::size_t row = 0; row < block.rows; ++row) {
    first + row < from.rows ? std::copy_n(from.row(first + row), block.columns, block.row(row))
                            : std::fill_n(block.row(row), block.columns, 0.0F);
  }
}

}  // namespace

Contents contents_of(const WordVectors& model, const std::shared_ptr<const void>& owner) {
  const std::size_t words = model.words.size(), columns = model.vectors.columns;
  if (model.counts.size() != words || model.vectors.rows != words ||
      (model.outputs.rows > 0 && model.outputs.columns != columns))
    throw Error("the weights do not match the vocabulary and settings");
  const auto entries = std::make_shared<WordCounts>(WordCounts{WordIndex(kLongestEntry), {}});
  for (std::size_t id = 0; id < words; ++id) {
    if (entries->add(WordKey(model.words[id]), model.counts[id]) != id)
      throw Error("fastText's format cannot hold ", quote(model.words[id]), " twice");
  }
  const auto inputs = [owner, entries, words, vectors = model.vectors, table = model.table,
                       threads = model.settings.thread_count()](std::size_t first,
                                                                MatrixView block) {
    std::vector<std::string_view> own;
    for (std::size_t row = first; row < std::min(words, first + block.rows); ++row)
      own.push_back(entries->words.word(row));
    copy_or_clear(vectors, first, block.slice(0, own.size()));
    table.decompose(own, block.slice(0, own.size()), 1, {threads});
    for (std::size_t row = own.size(); row < block.rows; ++row) {
      table.copy_bucket(static_cast<std::uint32_t>(first + row - words),
                        {block.row(row), block.columns});
    }
  };
  const auto outputs = [owner, rows = model.outputs](std::size_t first, MatrixView block) {
    copy_or_clear(rows, first, block);
  };
  return {.header = header_of(model),
          .entries = entries,
          .words = words,
          .tokens = static_cast<std::int64_t>(model.tokens),
          .inputs = {words + model.table.ngrams.buckets, columns, inputs},
          .outputs = {words, columns, outputs}};
}

}  // namespace zipfvec::fasttext
