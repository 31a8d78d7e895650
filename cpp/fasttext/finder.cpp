#include "fasttext/finder.h"

#include "fasttext/common_words.h"
#include "kernels/dispatch.h"

namespace zipfvec::fasttext {
namespace {

/// A running sum of a table's rows, which may be coded.
class RowSum {
 public:
  static constexpr std::size_t kMostAtOnce = 2 * Splitter::kBatch;

  explicit RowSum(const StoredMatrix& table)
      : table_(table),
        kernels_(chosen_kernels()),
        decoded_(table.held.data != nullptr ? 0 : kMostAtOnce, table.columns),
        part_(table.columns),
        total_(table.columns) {
    ones_.fill(1);
  }

  void fetch(WordId id) const { prefetch_line(table_.held.row(id)); }

  /// Adds the rows that `name_rows(add)` names, and returns their number. Many are fetched before
  /// the first is needed.
  template <class NameRows>
  std::size_t add_each(const NameRows& name_rows) {
    std::array<float*, kMostAtOnce> rows;
    std::size_t count = 0, added = 0;
    name_rows([&, held = table_.held](WordId id) {
      prefetch_line(rows[count] = held.data != nullptr ? held.row(id) : decoded(id, count));
      if (++count < kMostAtOnce) return;
      add(rows);
      added += std::exchange(count, 0);
    });
    add(std::span(rows).first(count));
    return added + count;
  }

  [[gnu::noinline]] void add(std::span<float* const> rows) {
    kernels_.sum_rows({rows.data(), ones_.data(), rows.size(), part_.size()}, part_.data());
    std::ranges::transform(total_, part_, total_.begin(), std::plus{});
  }

  /// Writes the sum times `scale`, and starts anew.
  void finish(double scale, float* sum) {
    for (double& value : total_) *sum++ = static_cast<float>(scale * std::exchange(value, 0));
  }

 private:
  [[gnu::noinline]] float* decoded(WordId id, std::size_t place) {
    table_.read(id, decoded_.slice(place, 1));
    return decoded_.row(place);
  }

  const StoredMatrix& table_;
  const Kernels& kernels_;
  Matrix decoded_;
  std::array<float, kMostAtOnce> ones_{};
  std::vector<float> part_;
  std::vector<double> total_;
};

using Hashes = std::vector<std::uint32_t>;

/// Words without n-grams. Copies share their table.
class PlainWords {
 public:
  PlainWords(const Dictionary& dictionary, std::size_t words)
      : dictionary_(dictionary), common_(dictionary.entries(), words) {}

  void prefetch(const WordKey& key) const { common_.prefetch(key); }

  std::size_t add(std::span<const WordKey> tokens, RowSum& sum, Hashes& all_hashes) const {
    std::array<WordId, Splitter::kBatch> known, others;
    std::size_t other_count = 0;
    const std::size_t first = all_hashes.size();
    all_hashes.resize(first + tokens.size());
    std::uint32_t* const hashes = all_hashes.data() + first;
    for (WordId at = 0; at < tokens.size(); ++at) {  // Too random for a branch.
      const CommonWords::Slot slot = common_.slot_of(tokens[at]);
      const bool is_common = slot.key == tokens[at].hash;
      hashes[at] = slot.hash, known[at - other_count] = slot.id, others[other_count] = at;
      other_count += is_common ? 0 : 1;
    }
    const std::size_t known_count = tokens.size() - other_count;
    const std::span rare = std::span(others).first(other_count);
    for (const WordId at : rare) dictionary_.entries().prefetch(tokens[at]);
    for (const WordId at : rare)
      hashes[at] = dictionary_.has_phrases() ? hash_of(tokens[at].text) : 0;
    return sum.add_each([&](const auto& add) {
      std::ranges::for_each(std::span(known).first(known_count), add);
      for (std::size_t labels = 0; const WordId at : rare) {
        const WordId id = dictionary_.entries().find(tokens[at]);
        if (dictionary_.is_known_word(id)) add(id);
        if (dictionary_.is_label(tokens[at].text, id))
          all_hashes.erase(all_hashes.begin() + static_cast<std::ptrdiff_t>(first + at - labels++));
      }
    });
  }

 private:
  const Dictionary& dictionary_;
  CommonWords common_;
};

/// Words with n-grams, as the sums of those that a thread has met. It starts anew when it is full.
class WordSums {
 public:
  WordSums(const Dictionary& dictionary, const StoredMatrix& table)
      : dictionary_(dictionary),
        sum_(table),
        columns_(table.columns),
        // Its slots, spelling and facts take up to 128 bytes beside a word's sum.
        room_(Splitter::kBatch +
              classify::RowFinder::kMostCachedBytes / (128 + columns_ * sizeof(float))),
        sums_(room_ * columns_ * sizeof(float)) {}

  void prefetch(const WordKey& key) const { spellings_.prefetch(key); }

  std::size_t add(std::span<const WordKey> tokens, RowSum& total, Hashes& hashes) {
    std::array<WordId, Splitter::kBatch> places;
    std::array<float*, Splitter::kBatch> sums;
    std::size_t count = 0, rows = 0;
    find(tokens, places.data());
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      if (places[at] == kNoWord) {
        rows += add_long(tokens[at], total, hashes);
      } else if (const Word word = words_[places[at]]; !word.is_label) {
        prefetch_line(sums[count++] = sum(places[at]));
        rows += word.rows;
        if (dictionary_.has_phrases()) hashes.push_back(word.hash);
      }
    }
    total.add(std::span(sums).first(count));
    return rows;
  }

 private:
  /// A longer word seldom comes again.
  static constexpr std::size_t kLongestWord = 64;
  struct Word {
    std::uint32_t hash;
    std::uint16_t rows;
    bool is_label;
  };

  [[nodiscard]] float* sum(WordId place) const { return sums_.as<float>() + place * columns_; }

  std::size_t add_long(const WordKey& token, RowSum& total, Hashes& hashes) const {
    const WordId id = dictionary_.entries().find(token);
    if (dictionary_.is_label(token.text, id)) return 0;
    if (dictionary_.has_phrases()) hashes.push_back(hash_of(token.text));
    std::string scratch;
    return total.add_each(
        [&](const auto& add) { dictionary_.for_word_rows(token.text, id, scratch, add); });
  }

  /// Gives each token's place, or kNoWord if it is too long. They hold until the next call.
  void find(std::span<const WordKey> tokens, WordId* places) {
    if (words_.size() + tokens.size() > room_) spellings_ = {}, words_.clear();
    const std::size_t first_new = words_.size();
    new_.clear();
    for (const WordKey& token : tokens) {
      const WordId place = *places++ =
          token.text.size() <= kLongestWord ? spellings_.intern(token) : kNoWord;
      if (place != first_new + new_.size()) continue;
      new_.push_back(&token);
      dictionary_.entries().prefetch(token);
    }
    ids_.clear();
    for (const WordKey* const token : new_) describe(*token);
    std::span<const WordId> rest = ids_;
    for (auto place = static_cast<WordId>(first_new); place < words_.size(); ++place) {
      sum_.add_each(
          [&](const auto& add) { std::ranges::for_each(rest.first(words_[place].rows), add); });
      sum_.finish(1, sum(place));
      rest = rest.subspan(words_[place].rows);
    }
  }

  void describe(const WordKey& token) {
    const WordId id = dictionary_.entries().find(token);
    const std::size_t first = ids_.size();
    const bool is_label = dictionary_.is_label(token.text, id);
    if (!is_label) {
      dictionary_.for_word_rows(token.text, id, scratch_,
                                [&](WordId row) { sum_.fetch(ids_.emplace_back(row)); });
    }
    words_.push_back({dictionary_.has_phrases() ? hash_of(token.text) : 0,
                      static_cast<std::uint16_t>(ids_.size() - first), is_label});
  }

  const Dictionary& dictionary_;
  RowSum sum_;
  std::size_t columns_, room_;
  Pages sums_;
  WordIndex spellings_;
  std::vector<Word> words_;
  std::vector<const WordKey*> new_;
  std::vector<WordId> ids_;
  std::string scratch_;
};

/// `Words` adds a batch of tokens' own rows to a sum, and appends their hashes.
template <class Words>
class MeanFinder final : public classify::RowFinder {
 public:
  MeanFinder(const Dictionary& dictionary, const StoredMatrix& table, Words words)
      : dictionary_(dictionary), sum_(table), words_(std::move(words)) {}

  // The compiler's budget for inlining runs out in a batch of sources.
  [[gnu::flatten]] std::size_t add_up(Text text, float* mean) override {
    constexpr std::size_t kMostKept = 1 << 16;
    std::size_t count = 0;
    hashes_.clear();
    splitter_.split(text, words_, [&](std::span<const WordKey> tokens) {
      if (!dictionary_.has_phrases()) hashes_.clear();
      count += words_.add(tokens, sum_, hashes_);
    });
    count += sum_.add_each([&](const auto& add) {
      dictionary_.for_phrase_rows(hashes_, [&](WordId row, std::size_t, std::size_t) { add(row); });
    });
    sum_.finish(count > 0 ? 1 / static_cast<double>(count) : 0, mean);
    if (hashes_.size() > kMostKept) hashes_ = Hashes();
    return count;
  }

 private:
  const Dictionary& dictionary_;
  Splitter splitter_;
  RowSum sum_;
  Words words_;
  Hashes hashes_;
};

}  // namespace

std::function<std::unique_ptr<classify::RowFinder>()> mean_finders(const Model& model,
                                                                   const StoredMatrix& rows) {
  const Dictionary& dictionary = *model.dictionary;
  if (dictionary.ngrams().any()) {
    return [&] {
      return std::make_unique<MeanFinder<WordSums>>(dictionary, rows, WordSums(dictionary, rows));
    };
  }
  return [&, words = PlainWords(dictionary, model.contents.words)] {
    return std::make_unique<MeanFinder<PlainWords>>(dictionary, rows, words);
  };
}

}  // namespace zipfvec::fasttext
