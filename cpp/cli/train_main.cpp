// zipfvec-train: word2vec.c's flags and files.

#include <iomanip>
#include <iostream>
#include <optional>

#include "base/error.h"
#include "base/os/atomic_file.h"
#include "cli/progress_line.h"
#include "cli/train_request.h"
#include "corpus/builder.h"
#include "corpus/corpus_file.h"
#include "corpus/text_reader.h"
#include "fasttext/word_vectors.h"
#include "io/vector_writer.h"
#include "model/unseen_words.h"
#include "noise/policy.h"
#include "search/kmeans.h"
#include "train/trainer.h"
#include "train/word2vec.h"

namespace zipfvec {
namespace {

class Job {
 public:
  explicit Job(const Request& request)
      : request_(request),
        settings_(request.settings),
        pool_{settings_.thread_count(), poll_signals},
        policy_(parse_noise(settings_.noise)) {
    if (!request.output.empty()) output_.emplace(request.output);
    if (!request.save_context.empty()) context_.emplace(request.save_context);
    if (!request.save_fasttext.empty()) fasttext_.emplace(request.save_fasttext);
    if (!request.save_vocab.empty()) vocabulary_file_.emplace(request.save_vocab);
    if (!request.save_corpus.empty()) corpus_file_.emplace(request.save_corpus);
  }

  void run() {
    std::optional<Corpus> corpus = is_saved_corpus(request_.train) ? read_saved() : read_text();
    if (request_.trains() || vocabulary_.size() == 0) {
      require_trainable(corpus->totals(), vocabulary_, min_count(),
                        request_.train == "-" ? "standard input" : request_.train);
    }
    end_phase("counting");
    say("Vocab size: ", vocabulary_.size() + 1,
        "\nWords in train file: ", corpus->totals().words + vocabulary_.line_ends);
    if (vocabulary_file_) write_vocabulary(vocabulary_, vocabulary_file_->sink());
    if (corpus_file_)
      save_corpus(vocabulary_, *corpus, min_count(), sources_, origin_, corpus_file_->sink());
    if (request_.trains()) {
      tokens_ = corpus->totals().tokens;
      train(corpus);
      write();
    }
    poll_signals();
    std::vector<AtomicFile*> written;
    for (auto* file : {&vocabulary_file_, &corpus_file_, &context_, &fasttext_, &output_}) {
      if (*file) written.push_back(&**file);
    }
    AtomicFile::commit_together(written);
    end_phase("writing");
    say("Seconds:", phases_);
  }

 private:
  template <class... Parts>
  void say(const Parts&... parts) const {
    if (request_.debug > 0) std::cerr << concat(parts..., '\n');
  }

  void end_phase(const char* name) {
    phases_ += concat(phases_.empty() ? " " : ", ", name, ' ', std::fixed, std::setprecision(3),
                      phase_.lap());
  }

  [[nodiscard]] std::uint64_t min_count() const {
    return static_cast<std::uint64_t>(settings_.min_count);
  }

  Corpus read_saved() {
    SavedCorpus saved = load_corpus(File::open(request_.train), pool_);
    require_min_count(saved.min_count, min_count(), request_.train);
    vocabulary_ = std::move(saved.vocabulary);
    sources_ = std::move(saved.sources);
    origin_ = std::move(saved.origin);
    end_phase("reading");
    return std::move(saved.corpus);
  }

  Corpus read_text() {
    const std::string& listed = request_.read_vocab;
    if (!listed.empty()) vocabulary_ = parse_vocabulary(read_whole(listed), listed, min_count());
    if (const auto source = Source::of(request_.train)) sources_.push_back(*source);
    File file = File::open(request_.train);
    RawCorpus raw(pool_,
                  {static_cast<std::uint64_t>(request_.memory_mb) * 1'000'000, request_.scratch});
    TextReader reader(raw);
    reader.add_file(file);
    reader.flush();
    end_phase("reading");
    const Counter count = [&](std::uint64_t fewest) { return raw.count(fewest); };
    if (listed.empty()) vocabulary_ = choose_words(count, {min_count()}).vocabulary;
    return raw.encode(vocabulary_.words);
  }

  /// Each table gets a row before its first: the line end's, which the files need and training
  /// never sees.
  void take_tables(Trainer& trainer) {
    for (TableShape shape : trainer.plan().shapes) {
      const Matrix& table = tables_.emplace_back(shape.rows + 1, shape.columns);
      trainer.model().store(tables_.size() - 1, table.slice(1, shape.rows), pool_.threads, true);
      shape.seed = ~shape.seed;
      shape.start_row(0, table.data);
    }
  }

  void add_context() {
    const auto share = static_cast<float>(settings_.add_context);
    const Matrix &vectors = tables_[kInputs], &outputs = tables_[kOutputs];
    std::transform(vectors.data, vectors.row(vectors.rows), outputs.data, vectors.data,
                   [&](float input, float output) { return input + share * output; });
  }

  void apply_preset(const Corpus& corpus) {
    const auto shape = CorpusShape::of(vocabulary_.counts, corpus.totals().sentences);
    const PresetChoice choice = choose_preset(settings_, request_.preset, request_.given, shape);
    settings_ = choice.settings;
    say("Preset: ", choice.account);
  }

  /// Lets go of the text once it is trained on.
  void train(std::optional<Corpus>& text) {
    const Corpus& corpus = *text;
    if (!request_.preset.empty()) apply_preset(corpus);
    words_ = {kLineEndWord};
    for (std::size_t id = 0; id < vocabulary_.size(); ++id)
      words_.push_back(vocabulary_.words.word(id));
    const Words words = Words(words_).subspan(1);
    const Ngrams ngrams = ngrams_of(settings_);
    row_of_bucket_ = NgramLayout(ngrams, words, vocabulary_.counts).row_of_bucket;
    Subwords subwords =
        ngrams.any() ? Subwords(ngrams, words, row_of_bucket_, settings_.word_weight) : Subwords();
    require_model_memory(word2vec_shapes(settings_, words.size(), subwords.row_count()));
    const Noise noise = settings_.noise_count() > 0 ? policy_(vocabulary_) : Noise{};
    const Merges merges =
        settings_.hs != 0
            ? huffman_merges(vocabulary_.counts, first_places(corpus, vocabulary_.size()))
            : Merges{};
    const Word2Vec method(
        word2vec_plan(settings_, vocabulary_.counts, noise.weights, merges, std::move(subwords)));
    if (noise.rate) say("Noise: ", settings_.noise, ", rate ", std::setprecision(4), *noise.rate);
    say("Kernel: ", method.plan.kernels.name, ", threads: ", pool_.threads);

    Trainer trainer(method);
    std::vector<TableSource> sources(method.plan.shapes.begin(), method.plan.shapes.end());
    const Run run{static_cast<std::uint64_t>(settings_.epochs),
                  {settings_.first_rate(), settings_.last_rate()}};
    ProgressLine progress(corpus.totals().words, run.epochs, request_.debug > 1);
    for (std::uint64_t epoch = 0; epoch < run.epochs; ++epoch) {
      trainer.load(sources, corpus, run.pass(epoch));
      std::ranges::fill(sources, TableSource{});
      const Tally tally = trainer.train(corpus, run.pass(epoch), [&](const Tally& so_far) {
        poll_signals();
        progress.update(epoch, so_far, false);
      });
      progress.update(epoch, tally, true);
      if (epoch + 1 == run.epochs)
        say(tally.workers, " threads at work, on ", tally.is_int16 ? "int16" : "float32");
    }
    text.reset();
    take_tables(trainer);
    fit_unseen_words(settings_, method.plan.subwords, trained(kInputs), trained(kOutputs),
                     trained(kNgrams));
    if (ngrams.any()) ngram_table().compose(words_, tables_[kInputs], settings_.word_weight, pool_);
    if (settings_.add_context != 0) add_context();
    end_phase("training");
  }

  [[nodiscard]] NgramTable ngram_table() const {
    return {ngrams_of(settings_), row_of_bucket_, trained(kNgrams)};
  }

  [[nodiscard]] MatrixView trained(Word2VecTable table) const {
    return tables_[table].slice(1, tables_[table].rows - 1);
  }

  void write_fasttext_model() {
    std::vector counts{vocabulary_.line_ends};
    counts.insert(counts.end(), vocabulary_.counts.begin(), vocabulary_.counts.end());
    fasttext::write_contents(
        fasttext::contents_of({settings_, words_, counts, tokens_ + vocabulary_.line_ends,
                               tables_[kInputs], ngram_table(), tables_[kOutputs]}),
        pool_, fasttext_->sink());
  }

  void write_vectors(MatrixView vectors, AtomicFile& file) const {
    write_vector_header(vectors.rows, vectors.columns, file.sink());
    write_vector_rows([this](std::size_t row) { return words_[row]; }, vectors,
                      request_.binary != 0 ? VectorFormat::binary : VectorFormat::text, pool_,
                      file.sink());
  }

  void write() {
    if (context_) write_vectors(tables_[kOutputs], *context_);
    if (fasttext_) write_fasttext_model();
    if (!output_) return;
    if (request_.classes == 0) return write_vectors(tables_[kInputs], *output_);
    std::string text;
    const auto classes =
        cluster(tables_[kInputs], static_cast<std::size_t>(request_.classes), pool_);
    for (std::size_t row = 0; row < classes.size(); ++row)
      text.append(words_[row]).append(" ").append(std::to_string(classes[row])).append("\n");
    output_->write(text);
  }

  const Request& request_;
  Settings settings_;
  ThreadPool pool_;
  NoisePolicy policy_;
  std::optional<AtomicFile> output_, context_, fasttext_, vocabulary_file_, corpus_file_;
  std::vector<Source> sources_;
  Origin origin_;
  Vocabulary vocabulary_;
  std::uint64_t tokens_ = 0;
  std::vector<std::string_view> words_;  // Of each row, the line end's first.
  std::vector<std::int32_t> row_of_bucket_;
  std::vector<Matrix> tables_;
  Stopwatch phase_;
  std::string phases_;
};

}  // namespace
}  // namespace zipfvec

// NOLINTNEXTLINE(bugprone-exception-escape): Program::run catches what the job throws.
int main(int argc, char** argv) {
  using namespace zipfvec;
  Request request;
  const Program program = describe(request);
  return program.run({argv + 1, argv + argc}, [&](const auto& flags) {
    complete(request, flags);
    Job(request).run();
  });
}
