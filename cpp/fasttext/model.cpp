#include "fasttext/model.h"

#include <numeric>

#include "base/error.h"

namespace zipfvec::fasttext {

void throw_not_finite() { throw Error("some of the model's weights are not finite"); }

Model::Model(Contents given, std::string label_prefix)
    : contents(std::move(given)),
      dictionary(std::make_shared<Dictionary>(contents, std::move(label_prefix))) {}

Model Model::with(StoredMatrix inputs, StoredMatrix outputs) const {
  if (contents.quantised) throw Error("a quantised model's matrices cannot be set");
  if (inputs.rows != contents.inputs.rows || outputs.rows != contents.outputs.rows ||
      inputs.columns != outputs.columns || inputs.columns < 1 || inputs.columns > kMaxDimension) {
    throw Error("the matrices must have ", contents.inputs.rows, " and ", contents.outputs.rows,
                " rows of one length");
  }
  Model changed = *this;
  changed.contents.header.dim = static_cast<std::int32_t>(inputs.columns);
  changed.contents.inputs = std::move(inputs);
  changed.contents.outputs = std::move(outputs);
  return changed;
}

Model Model::held(const ThreadPool& pool) const {
  Model copy = *this;
  copy.contents.inputs = contents.inputs.in_memory(pool);
  return copy;
}

void Model::mean(std::span<const WordId> rows, float* found) const {
  const StoredMatrix& inputs = contents.inputs;
  const std::size_t columns = inputs.columns;
  std::fill_n(found, columns, 0);
  if (rows.empty()) return;
  // Rows that are not in memory are read once, unless another takes their slot.
  const std::size_t slots =
      inputs.held.data != nullptr ? 0 : std::min<std::size_t>(rows.size(), 509);
  std::vector<float> copies(slots * columns);
  std::vector<WordId> copied(slots, kNoWord);
  for (const WordId id : rows) {
    float* const row = slots == 0 ? inputs.held.row(id) : &copies[id % slots * columns];
    if (slots > 0 && std::exchange(copied[id % slots], id) != id)
      inputs.read(id, {row, 1, columns, columns});
    std::transform(found, found + columns, row, found, std::plus{});
  }
  const auto share = static_cast<float>(1 / static_cast<double>(rows.size()));
  for (float& value : std::span(found, columns)) value *= share;
}

float Model::score(std::size_t row, const float* hidden) const {
  const StoredMatrix& outputs = contents.outputs;
  std::vector<float> terms(outputs.columns);
  outputs.read_unscaled(row, {terms.data(), 1, terms.size(), terms.size()});
  std::transform(terms.begin(), terms.end(), hidden, terms.begin(), std::multiplies{});
  const float sum = std::accumulate(terms.begin(), terms.end(), 0.0F);
  return outputs.scales ? sum * (*outputs.scales)[row] : sum;
}

std::vector<WordId> Model::rows_of_word(std::string_view word) const {
  std::vector<WordId> rows;
  std::string scratch;
  dictionary->for_word_rows(word, dictionary->entries().find(WordKey(word)), scratch,
                            [&](WordId row) { rows.push_back(row); });
  return rows;
}

}  // namespace zipfvec::fasttext
