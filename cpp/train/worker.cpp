#include "train/worker.h"

#include "corpus/corpus.h"

namespace zipfvec {

Worker::Worker(const Plan& plan, const Model& model, const Seat& seat)
    : plan_(plan),
      seat_(seat),
      frozen_(model.frozen),
      discard_(1, model.input.columns),
      queue_(plan.kernels, model.input.columns, seat),
      noise_(plan, queue_),
      tree_(plan, queue_) {}

void Worker::load(std::span<const WordId> ids, Random random) {
  random_ = random;
  words_read_ = subsample(ids, random.fork(0));
}

void Worker::survey(const std::function<void(Layer, std::span<const WordId>)>& claim) const {
  claim(kInput, words_);
  if (plan_.options.hs != 0) {
    for (const WordId word : words_) claim(kNodes, plan_.tree.nodes(word));
  }
  if (plan_.options.noise_count() == 0) return;
  claim(kOutput, words_);

  std::size_t most_examples = words_.size();
  if (plan_.options.cbow == 0) {
    const auto lanes = static_cast<std::size_t>(noise_lanes());
    Random reaches = random_;
    most_examples = 0;
    for (std::size_t covered = 0; covered < words_.size(); covered += lanes)
      most_examples += 2 * lanes * static_cast<std::size_t>(draw_reach(reaches));
  }
  noise_.foresee(random_.fork(1), most_examples, [&](std::span<const WordId> ids) {
    seat_.throw_if_cancelled();
    claim(kOutput, ids);
  });
}

Tally Worker::train(const ModelRows& rows, Rates rates) {
  Tally tally;
  resolve_inputs(rows.input);
  if (plan_.options.hs != 0) tally = sweep(tree_, rows.nodes, rates, 1);
  if (plan_.options.noise_count() > 0) {
    const double tree_loss = tally.loss;
    tally = sweep(noise_, rows.output, rates, noise_lanes());
    tally.loss += tree_loss;
  }
  tally.words = words_read_;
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
  constexpr std::size_t kAhead = 48;
  const auto last_word = static_cast<WordId>(plan_.keep_thresholds.size() - 1);
  for (std::size_t at = 0; at < ids.size(); ++at) {
    if (at + kAhead < ids.size())
      __builtin_prefetch(thresholds + std::min(ids[at + kAhead], last_word));
    const WordId id = ids[at];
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

// A skip-gram window is several examples, so fewer lanes fill a step.
int Worker::noise_lanes() const {
  return plan_.options.cbow != 0 ? plan_.sharing : (plan_.sharing + 3) / 4;
}

int Worker::draw_reach(Random& random) const {
  const auto window = static_cast<std::uint64_t>(plan_.options.window);
  return static_cast<int>(window - (plan_.options.shrink_windows != 0 ? random.below(window) : 0));
}

// The chunk is walked in several lanes at once, one centre word from each in turn. Examples that
// share noise words then come from distant places, so each input word still meets fresh noise in
// every window it is in. Sharing between neighbouring windows costs analogy points; this does not.
template <class Objective>
Tally Worker::sweep(Objective& objective, Rows& outputs, Rates rates, int lanes) {
  Random random = random_;
  const Options& options = plan_.options;
  const bool cbow = options.cbow != 0;
  const auto window = static_cast<int>(options.window);
  const auto size = static_cast<int>(words_.size());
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
    const int reach = draw_reach(random);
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
