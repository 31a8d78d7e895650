#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "base/rows.h"
#include "objectives/noise_source.h"
#include "objectives/step_queue.h"

namespace zipfvec {

/// Negative sampling and NCE, which differ only in the offsets of the scores.
class NoiseObjective {
 public:
  NoiseObjective(const NoiseSource& noise, StepQueue& queue) : noise_(noise), queue_(queue) {}

  /// Sets how many examples share one set of noise words, from the next `begin` on. Below 1, an
  /// example meets that share of its noise words at a time.
  void share_among(double examples) {
    sharing_ = static_cast<int>(std::clamp<double>(examples, 1, kMaxExamples));
    noise_in_step_ =
        static_cast<int>(std::clamp<double>(std::min(examples, 1.0) * noise_.draws, 1, kMaxShared));
  }
  [[nodiscard]] int sharing() const { return sharing_; }

  /// The settings common to this objective's steps.
  Step begin(std::span<const WordId> words, Rows& rows, Random random, std::size_t most_examples) {
    words_ = words;
    rows_ = &rows;
    random_ = random;
    targets_.resize(words.size());
    rows.resolve(words, targets_.data());
    const auto draws = static_cast<std::size_t>(noise_.draws);
    noise_ids_.resize(draws * std::min(most_steps(most_examples), 1 + kBatch / draws));
    noise_rows_.resize(noise_ids_.size());
    next_noise_ = noise_ids_.size();
    Step step{};
    step.skip_own_target = noise_.nce_offsets.empty();  // NCE's estimate needs every draw.
    return step;
  }

  /// Gives `visit`, in batches, the noise words that these examples would meet after `begin`.
  template <class Visit>
  void foresee(Random random, std::size_t most_examples, const Visit& visit) const {
    std::array<WordId, kBatch> ids;
    auto left = most_steps(most_examples) * static_cast<std::size_t>(noise_.draws);
    while (left > 0) {
      const std::span batch = std::span(ids).first(std::min(left, kBatch));
      noise_.table.draw(random, batch);
      visit(batch);
      left -= batch.size();
    }
  }

  /// `is_new` unless this word was open just now.
  void open(std::size_t position, float rate, bool is_new = true) {
    rate_ = rate;
    target_ = targets_[position];
    if (!noise_.nce_offsets.empty()) target_offset_ = noise_.nce_offsets[words_[position]];
    if (is_new) queue_.draft().fetch(target_);
  }

  void add(float* const* context, int count, int gap) {
    queue_.draft().add({context, count, gap, target_, target_offset_});
    if (queue_.draft().step.example_count == sharing_) flush();
  }

  void add_each(float* const* context, int from, int to, int gap) {
    while (from < to) {
      from =
          queue_.draft().add_each({context, 0, gap, target_, target_offset_}, from, to, sharing_);
      if (queue_.draft().step.example_count == sharing_) flush();
    }
  }

  void close() {}

  void flush() {
    StepQueue::Draft* draft = &queue_.draft();
    if (draft->step.example_count == 0) return;
    for (int left = noise_.draws;; draft = &queue_.draft()) {
      const int count = std::min(left, noise_in_step_);
      attach_noise(*draft, static_cast<std::size_t>(count));
      queue_.submit(rate_);
      if ((left -= count) == 0) return;
      // The noise that did not fit meets the same examples, without their targets.
      for (const Example& example :
           std::span(draft->step.examples, static_cast<std::size_t>(draft->step.example_count))) {
        queue_.draft().add({example.context, example.count, example.gap, nullptr, 0});
      }
    }
  }

 private:
  static constexpr std::size_t kBatch = 512;

  [[nodiscard]] std::size_t most_steps(std::size_t most_examples) const {
    return most_examples / static_cast<std::size_t>(sharing_) + 1;
  }

  void attach_noise(StepQueue::Draft& draft, std::size_t count) {
    if (next_noise_ == noise_ids_.size()) {
      noise_.table.draw(random_, noise_ids_);
      rows_->resolve(noise_ids_, noise_rows_.data());
      next_noise_ = 0;
    }
    for (std::size_t k = 0; k < count; ++k)
      draft.fetch(draft.shared[k] = noise_rows_[next_noise_ + k]);
    if (!noise_.nce_offsets.empty()) {
      for (std::size_t k = 0; k < count; ++k)
        draft.offsets[k] = noise_.nce_offsets[noise_ids_[next_noise_ + k]];
      draft.step.shared_offsets = draft.offsets.data();
    }
    draft.step.shared_count = static_cast<int>(count);
    next_noise_ += count;
  }

  const NoiseSource& noise_;
  StepQueue& queue_;
  int sharing_ = kMaxExamples;
  int noise_in_step_ = kMaxShared;
  std::span<const WordId> words_;
  Rows* rows_ = nullptr;
  Random random_{0};
  std::vector<float*> targets_;
  std::vector<WordId> noise_ids_;
  std::vector<float*> noise_rows_;
  std::size_t next_noise_ = 0;
  float* target_ = nullptr;
  float target_offset_ = 0;
  float rate_ = 0;
};

}  // namespace zipfvec
