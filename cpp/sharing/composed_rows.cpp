#include "sharing/composed_rows.h"

#include <algorithm>

#include "base/prefetch.h"
#include "base/random.h"

namespace zipfvec {
namespace {

std::size_t place_of(const Plan& plan, Role role) { return plan.table_with(role).value_or(0); }

}  // namespace

ComposedRows::ComposedRows(const Plan& plan, const Model& model)
    : plan_(plan),
      table_(model[place_of(plan, Role::kPart)]),
      combiner_(plan, model, place_of(plan, Role::kInput)),
      slots_(plan.subwords.word_count()),
      meetings_(std::size_t{1} << kCounterBits) {}

void ComposedRows::begin(Rows& own, Rows& ngrams, double rate, std::size_t length,
                         std::size_t others) {
  own_ = &own;
  ngrams_ = &ngrams;
  others_ids_ = static_cast<float>(length * others);
  combiner_.prepare(rate);
  // A new model's output rows are zero, and can grow to this within the piece.
  const Curvature gain = plan_.uses[place_of(plan_, Role::kInput)].gain;
  least_pull_ = {static_cast<float>(rate) * gain.along,
                 static_cast<float>(rate) * gain.across / 20};
}

void ComposedRows::list_words(std::span<const WordId> ids) {
  for (const WordId word : words_) slots_[word] = 0;
  words_.clear();
  repeats_.clear();
  for (const WordId word : ids) {
    if (slots_[word] == 0) {
      words_.push_back(word);
      repeats_.push_back(0);
      slots_[word] = static_cast<std::uint32_t>(words_.size());
    }
    ++repeats_[slots_[word] - 1];
  }
}

void ComposedRows::list_parts() {
  const Subwords& subwords = plan_.subwords;
  ends_.assign(1, 0);
  for (const WordId word : words_) {
    const std::span rows = subwords.rows(word);
    const std::span weights = subwords.weights(word);
    for (const std::size_t at : {std::size_t{0}, rows.size() - 1}) {
      prefetch_line(&rows[at]);
      prefetch_line(&weights[at]);
    }
    ends_.push_back(ends_.back() + std::ssize(rows));
  }
  ids_.resize(static_cast<std::size_t>(ends_.back()));
  weights_.resize(ids_.size());
  for (std::size_t slot = 0; slot < words_.size(); ++slot) {
    std::ranges::copy(subwords.rows(words_[slot]), ids_.begin() + ends_[slot]);
    std::ranges::copy(subwords.weights(words_[slot]), weights_.begin() + ends_[slot]);
  }
  parts_.assign(ids_.size() + kPartsAhead + kPartsAhead, blends_.data);
  float** const parts = parts_.data() + kPartsAhead;
  ngrams_->resolve(ids_, parts);
  own_rows_.resize(words_.size());
  own_->resolve(words_, own_rows_.data());
  for (std::size_t slot = 0; slot < words_.size(); ++slot) parts[ends_[slot]] = own_rows_[slot];
}

Blend ComposedRows::job() const {
  return {parts_.data() + kPartsAhead,
          ends_.data() + 1,
          std::ssize(words_),
          static_cast<int>(table_.columns),
          static_cast<std::ptrdiff_t>(blends_.stride),
          blends_.data,
          starts_.data};
}

void ComposedRows::resolve(std::span<const WordId> ids, float** rows) {
  list_words(ids);
  if (blends_.rows < words_.size()) {
    blends_ = table_.blank_rows(2 * words_.size());
    starts_ = table_.blank_rows(blends_.rows);
  }
  list_parts();
  find_shares();
  table_.kernels->blend(job(), weights_.data());
  for (const WordId word : ids) *rows++ = blends_.row(slots_[word] - 1);
}

void ComposedRows::find_shares() {
  const auto contexts = static_cast<float>(plan_.settings.mean_context());
  const Curvature pull{contexts * std::max(combiner_.pull().along, least_pull_.along),
                       contexts * std::max(combiner_.pull().across, least_pull_.across)};
  // A word's own steps see each other, so it moves at most the whole way.
  const auto moved = [](float x) { return x / (1 + x); };
  const std::size_t count = ids_.size();
  // Rows share counters, with other partners in each stretch.
  const auto factor = static_cast<WordId>(Random(count).next() | 1);
  const auto counter = [=](WordId row) { return row * factor >> (32 - kCounterBits); };
  const WordId* const ids = ids_.data();
  float* const meetings = meetings_.data();
  std::ranges::fill(meetings_, 0);
  float everyone = 0;
  for (std::size_t slot = 0; slot < words_.size(); ++slot) {
    const float weight = repeats_[slot] * (1 + pull.across) / (1 + repeats_[slot] * pull.across);
    everyone += weight;
    for (auto part = ends_[slot] + 1; part < ends_[slot + 1]; ++part)
      meetings[counter(ids[part])] += weight;
  }
  const float* const activity = plan_.uses[place_of(plan_, Role::kPart)].activity.data();
  const float others = others_ids_ / contexts;
  const float per_word = 1 / std::max(everyone, 1.0F);
  shares_.resize(count);
  Share* const shares = shares_.data();
  for (std::size_t part = 0; part < count; ++part) {
    const float here = meetings[counter(ids[part])], elsewhere = others * activity[ids[part]];
    const float spread = here * per_word,
                crowding = 1 + damping::kCrowding * spread * spread * spread;
    shares[part] = {crowding * (here + elsewhere),
                    crowding * (here + damping::kAlikeInText / damping::kAlikeInChunk * elsewhere)};
  }
  const float along = moved(pull.along), across = damping::kAlikeInChunk * moved(pull.across);
  for (Share& share : shares_)
    share = {1 / (1 + along * share.along), 1 / (1 + across * share.across)};
  for (std::size_t part = 0; !table_.frozen.empty() && part < count; ++part) {
    if (table_.frozen[ids[part]] != 0) shares[part] = {0, 0};
  }
  for (std::size_t slot = 0; slot < words_.size(); ++slot) shares[ends_[slot]] = {1, 1};
}

void ComposedRows::write_back(Random random) {
  Blend changed = job();
  changed.dice = static_cast<std::uint32_t>(random.next());
  table_.kernels->spread(changed, combiner_.axis(), shares_.data());
}

}  // namespace zipfvec
