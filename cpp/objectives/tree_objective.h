#pragma once

#include <algorithm>

#include "base/random.h"
#include "base/rows.h"
#include "objectives/huffman.h"
#include "objectives/step_queue.h"

namespace zipfvec {

/// Hierarchical softmax: the examples of one centre word share the nodes on its path. They
/// all push those the same way, and at once they would overshoot, so the kernel takes them in
/// sequence.
class TreeObjective {
 public:
  TreeObjective(const HuffmanTree& tree, StepQueue& queue) : tree_(tree), queue_(queue) {}

  Step begin(std::span<const WordId> words, Rows& rows, Random /*random*/,
             std::size_t /*most_examples*/) {
    words_ = words;
    rows_ = &rows;
    return {};
  }

  void open(std::size_t position, float rate, bool /*is_new*/ = true) {
    rate_ = rate;
    word_ = words_[position];
    if (position + 4 < words_.size()) tree_.prefetch(words_[position + 2], words_[position + 4]);
  }

  void add(float* const* context, int count, int gap) {
    queue_.draft().add({context, count, gap, nullptr, 0});
    if (queue_.draft().step.example_count == kMaxExamples) flush();
  }

  void add_each(float* const* context, int from, int to, int gap) {
    while (from < to) {
      from = queue_.draft().add_each({context, 0, gap, nullptr, 0}, from, to, kMaxExamples);
      if (queue_.draft().step.example_count == kMaxExamples) flush();
    }
  }

  void close() { flush(); }

  void flush() {
    constexpr std::size_t kCachedLevels = 8;
    StepQueue::Draft* draft = &queue_.draft();
    if (draft->step.example_count == 0) return;
    const std::span<const WordId> nodes = tree_.nodes(word_);
    for (std::size_t first = 0;; draft = &queue_.draft()) {
      const std::size_t count = std::min<std::size_t>(nodes.size() - first, kMaxShared);
      rows_->resolve(nodes.subspan(first, count), draft->shared.data());
      for (std::size_t k = kCachedLevels; k < count; ++k) draft->fetch(draft->shared[k]);
      draft->step.path_signs = tree_.signs(word_) + first;
      draft->step.shared_count = static_cast<int>(count);
      queue_.submit(rate_);
      if ((first += count) == nodes.size()) return;
      queue_.draft().examples = draft->examples;
      queue_.draft().step.example_count = draft->step.example_count;
    }
  }

 private:
  const HuffmanTree& tree_;
  StepQueue& queue_;
  std::span<const WordId> words_;
  Rows* rows_ = nullptr;
  WordId word_ = 0;
  float rate_ = 0;
};

}  // namespace zipfvec
