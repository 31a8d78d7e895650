#include "train/worker.h"

#include "corpus/corpus.h"

namespace zipfvec {

Worker::Worker(const Plan& plan, const Model& model, const Seat& seat)
    : plan_(plan),
      frozen_(model.frozen),
      discard_(1, model.input.columns),
      queue_(plan.kernels, model.input.columns, seat),
      noise_(plan, queue_),
      tree_(plan, queue_) {}

Tally Worker::train(std::span<const WordId> ids, const ModelRows& rows, Rates rates,
                    Random random) {
  Tally tally;
  const std::uint64_t words = subsample(ids, random.fork(0));
  resolve_inputs(rows.input);
  if (plan_.options.hs != 0) tally = sweep(tree_, rows.nodes, rates, random);
  if (plan_.options.noise_count() > 0) {
    const double tree_loss = tally.loss;
    tally = sweep(noise_, rows.output, rates, random);
    tally.loss += tree_loss;
  }
  tally.words = words;
  tally.kept_words = words_.size();
  return tally;
}

std::uint64_t Worker::subsample(std::span<const WordId> ids, Random random) {
  words_.resize(ids.size());
  sentence_of_.resize(ids.size());
  const std::uint32_t* const thresholds = plan_.keep_thresholds.data();
  WordId* const words = words_.data();
  std::uint64_t sentence_ends = 0;
  int begin = 0, end = 0;
  const auto end_sentence = [&] {
    std::fill(sentence_of_.begin() + begin, sentence_of_.begin() + end, Sentence{begin, end});
    begin = end;
  };
  for (const WordId id : ids) {
    if (id == kSentenceEnd) {
      end_sentence();
      ++sentence_ends;
    } else {
      words[end] = id;
      end += static_cast<std::uint32_t>(random.next()) <= thresholds[id] ? 1 : 0;
    }
  }
  end_sentence();
  words_.resize(static_cast<std::size_t>(end));
  return ids.size() - sentence_ends;
}

void Worker::resolve_inputs(Rows& rows) {
  inputs_.resize(words_.size());
  rows.resolve(words_, inputs_.data());
  for (std::size_t at = 0; !frozen_.empty() && at < words_.size(); ++at) {
    inputs_.push_back(frozen_[words_[at]] != 0 ? discard_.data : inputs_[at]);
  }
}

// The chunk is walked in several lanes at once, one centre word from each in turn. Examples that
// share noise words then come from distant places, so each input word still meets fresh noise in
// every window it is in. Sharing between neighbouring windows costs analogy points; this does not.
template <class Objective>
Tally Worker::sweep(Objective& objective, Rows& outputs, Rates rates, Random random) {
  const Options& options = plan_.options;
  const bool cbow = options.cbow != 0, shrink = options.shrink_windows != 0;
  const auto window = static_cast<int>(options.window);
  const auto size = static_cast<int>(words_.size());
  // A skip-gram window is several examples, so fewer lanes fill a step.
  const int lanes = !std::is_same_v<Objective, NoiseObjective> ? 1
                    : cbow                                     ? plan_.sharing
                                                               : (plan_.sharing + 3) / 4;
  const int lane_length = (size + lanes - 1) / lanes;

  Step step = objective.begin(words_, outputs, random.fork(1),
                              words_.size() * (cbow ? 1 : 2 * static_cast<std::size_t>(window)));
  step.sum_context = cbow && options.cbow_mean == 0;
  step.update_shift = frozen_.empty() ? 0 : size;
  queue_.begin(step);

  Tally tally;
  float* const* const inputs = inputs_.data();
  for (int turn = 0; turn < lane_length; ++turn) {
    const auto rate = static_cast<float>(rates.at(static_cast<double>(turn) / lane_length));
    // The lanes share one reach a turn, which makes the kernel's loops predictable.
    const int reach =
        window - (shrink ? static_cast<int>(random.below(static_cast<std::uint64_t>(window))) : 0);
    for (int centre = turn; centre < size; centre += lane_length) {
      const Sentence sentence = sentence_of_[static_cast<std::size_t>(centre)];
      const int first = std::max(sentence.begin, centre - reach);
      const int count = std::min(sentence.end, centre + reach + 1) - first - 1;
      if (count == 0) continue;
      const int gap = centre - first;
      queue_.draft().fetch(inputs[std::min(centre + window, size - 1)]);
      objective.open(static_cast<std::size_t>(centre), rate);
      if (cbow) {
        objective.add(inputs + first, count, gap);
      } else {
        // As in word2vec.c, each context word predicts the centre.
        for (int index = 0; index < count; ++index)
          objective.add(inputs + first + index + (index >= gap ? 1 : 0), 1, 1);
      }
      objective.close();
      tally.examples += static_cast<std::uint64_t>(cbow ? 1 : count);
    }
  }
  objective.flush();
  tally.loss = queue_.finish();
  return tally;
}

}  // namespace zipfvec
