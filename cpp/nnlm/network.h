#pragma once

#include <span>
#include <vector>

#include "base/matrix.h"
#include "model/plan.h"

namespace zipfvec::nnlm {

/// The places of the network's tables in a Model.
enum Layer : std::uint8_t { kEmbeddings, kHiddenLayer, kOutputLayer };

struct Layout {
  std::size_t hidden_size;
  bool direct;
};

/// `words` include the unknown word and the boundary.
std::vector<TableShape> network_shapes(const Settings& settings, Layout layout, std::size_t words);

/// Bengio's network. With x the previous words' embeddings side by side, its features are
/// [tanh([1 x] hidden), 1], followed by x if it has direct connections. The 1s carry the biases.
///
/// The last two words are the unknown word and the boundary, which is both what precedes a
/// sentence and what ends it. The caller owns all that it refers to.
struct Network {
  [[nodiscard]] std::size_t window() const { return (hidden.rows - 1) / embeddings.columns; }
  [[nodiscard]] bool is_direct() const { return outputs.columns > hidden.columns + 1; }
  [[nodiscard]] bool has_tree() const { return plan.settings.hs != 0; }
  [[nodiscard]] WordId boundary() const { return static_cast<WordId>(embeddings.rows - 1); }

  MatrixView embeddings;
  MatrixView hidden;
  /// A row for each word, or for each node of the tree.
  MatrixView outputs;
  const Plan& plan;
  /// Each word's log unigram probability. It is a fixed part of the word's score.
  std::span<const float> priors;
};

/// Predictions to make: each is `window` ids of context and then its target.
class Examples {
 public:
  explicit Examples(const Network& network)
      : window_(network.window()), boundary_(network.boundary()) {}

  /// Adds one example for each id after the first `skip`, which are only context.
  void add(std::span<const WordId> ids, std::size_t skip);
  void shuffle(Random random);
  void clear() { ids_.clear(); }

  [[nodiscard]] std::size_t size() const { return ids_.size() / (window_ + 1); }
  [[nodiscard]] std::span<const WordId> context(std::size_t index) const {
    return {ids_.data() + index * (window_ + 1), window_};
  }
  [[nodiscard]] WordId target(std::size_t index) const {
    return ids_[index * (window_ + 1) + window_];
  }

 private:
  std::size_t window_;
  WordId boundary_;
  std::vector<WordId> ids_;
};

/// A run of examples.
struct Batch {
  const Examples& examples;
  std::size_t first;
  std::size_t size;

  [[nodiscard]] std::span<const WordId> context(std::size_t n) const {
    return examples.context(first + n);
  }
  [[nodiscard]] WordId target(std::size_t n) const { return examples.target(first + n); }
};

}  // namespace zipfvec::nnlm
