#pragma once

#include "classify/texts.h"
#include "fasttext/model.h"

namespace zipfvec::fasttext {

/// Adds a line for each text, which ends with the token `</s>`.
void add_lines(RawCorpus& raw, std::span<const Text> texts);

/// What a classifier is to be trained on: its entries, and the rows that each text gives. Only the
/// buckets that some text has get a row. The texts must outlive it.
class Lesson {
 public:
  /// The `given_words`, which are those of pretrained vectors, are words in any case.
  Lesson(const classify::TrainingTexts& given_texts, const Header& header, std::string label_prefix,
         std::uint64_t min_label_count, Words given_words, const ThreadPool& pool);

  /// One thread's room.
  struct Scratch {
    std::vector<std::uint32_t> hashes;
    std::string word;
  };
  /// Appends a text's rows and labels. A text without labels gives no rows.
  void read(std::span<const WordId> text, Scratch& scratch, Line& line) const;

  [[nodiscard]] const Contents& contents() const { return contents_; }
  [[nodiscard]] std::size_t rows() const { return contents_.words + contents_.kept->size(); }
  [[nodiscard]] std::size_t labelled_texts() const { return labelled_texts_; }

  /// With these trained tables, which `owner` keeps alive. The other buckets are zeros.
  [[nodiscard]] Model model(MatrixView inputs, MatrixView outputs,
                            const std::shared_ptr<const void>& owner) const;

  const classify::TrainingTexts& texts;

 private:
  /// A token of the texts. Its rows are listed up to `end`, if it is among the commonest.
  struct Token {
    WordId entry;
    std::uint32_t hash;
    std::uint32_t end;
    bool is_label;
  };

  void use_buckets(std::shared_ptr<const std::vector<KeptBucket>> kept);
  [[nodiscard]] std::shared_ptr<const std::vector<KeptBucket>> used_buckets(const ThreadPool& pool);

  Contents contents_;
  std::string label_prefix_;
  std::shared_ptr<const Dictionary> dictionary_;
  std::vector<Token> tokens_;
  std::vector<WordId> listed_rows_;
  std::size_t listed_tokens_ = 0, labelled_texts_ = 0;
};

}  // namespace zipfvec::fasttext
