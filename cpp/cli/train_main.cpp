// zipfvec-train: word2vec.c's flags and files.

#include <iomanip>
#include <iostream>
#include <optional>

#include "base/error.h"
#include "cli/program.h"
#include "cli/progress_line.h"
#include "corpus/corpus_file.h"
#include "corpus/text_reader.h"
#include "io/atomic_file.h"
#include "io/vector_writer.h"
#include "noise/policy.h"
#include "train/kmeans.h"
#include "train/trainer.h"

namespace zipfvec {
namespace {

struct Request {
  std::string train, output, save_context, save_vocab, read_vocab, save_corpus, scratch, preset;
  std::int64_t classes = 0, debug = 2, binary = 0, memory_mb = 0;
  Options options;
};

Program describe(Request& request) {
  Program program{
      "zipfvec-train",
      "-train TEXT -output VECTORS [-flag value]...",
      {
          {"train", &request.train, "The text or saved corpus to learn from; - for standard input"},
          {"output", &request.output, "Where the vectors or classes go"},
          {"binary", &request.binary, "1 writes binary vectors"},
          {"classes", &request.classes, "Write this many k-means classes in place of vectors"},
          {"save-context", &request.save_context, "Where the output vectors go"},
          {"save-vocab", &request.save_vocab, "Where the vocabulary goes"},
          {"read-vocab", &request.read_vocab, "Take the words and counts from this file"},
          {"save-corpus", &request.save_corpus,
           "Where the encoded corpus goes, for -train to reuse"},
          {"preset", &request.preset, "best: tuned settings, for the flags that are not given"},
          {"memory", &request.memory_mb,
           "MB for the corpus, the rest going to disk; 0 for a quarter of memory"},
          {"scratch", &request.scratch, "The folder for that rest (default $TMPDIR, or /var/tmp)"},
          {"debug", &request.debug, "0 is silent, 1 gives a summary, 2 shows progress"},
      }};
  for (const OptionSpec& spec : option_specs()) {
    std::visit(
        [&](auto field) {
          program.flags.push_back({spec.flag, &(request.options.*field), spec.help});
        },
        spec.field);
  }
  return program;
}

void apply_preset(Request& request) {
  for (const auto& [spec, value] : preset_values(request.preset)) {
    if (const auto* const real = std::get_if<double Options::*>(&spec->field)) {
      request.options.** real = value;
    } else {
      request.options.*std::get<std::int64_t Options::*>(spec->field) =
          static_cast<std::int64_t>(value);
    }
  }
}

void validate(const Request& request) {
  validate(request.options, Spelling::flag);
  if (request.train.empty()) throw Error("-train is missing: name the text to learn from");
  if (request.output.empty() && request.save_vocab.empty() && request.save_context.empty() &&
      request.save_corpus.empty()) {
    throw Error("-output is missing: name the file for the vectors");
  }
  if (request.classes < 0 || request.memory_mb < 0)
    throw Error("-classes and -memory must not be negative");
  if (!request.save_context.empty() && request.options.noise_count() == 0) {
    throw Error(
        "-save-context needs output vectors, which hierarchical softmax alone does not have");
  }
  if (!request.read_vocab.empty() &&
      (!request.save_corpus.empty() || is_saved_corpus(request.train))) {
    throw Error("-read-vocab does not go with a saved corpus, which holds its own counts");
  }
  require_distinct(
      {request.train, request.read_vocab == request.save_vocab ? "" : request.read_vocab},
      {request.output, request.save_context, request.save_vocab, request.save_corpus});
}

class Job {
 public:
  explicit Job(const Request& request)
      : request_(request),
        options_(request.options),
        crew_{options_.thread_count(), poll_signals},
        policy_(parse_noise(options_.noise)) {
    if (!request.output.empty()) output_.emplace(request.output);
    if (!request.save_context.empty()) context_.emplace(request.save_context);
    if (!request.save_vocab.empty()) vocabulary_file_.emplace(request.save_vocab);
    if (!request.save_corpus.empty()) corpus_file_.emplace(request.save_corpus);
  }

  void run() {
    std::optional<Corpus> corpus = is_saved_corpus(request_.train) ? read_saved() : read_text();
    if (output_ || context_ || vocabulary_.size() == 0) {
      require_trainable(corpus->totals(), vocabulary_, min_count(),
                        request_.train == "-" ? "standard input" : request_.train);
    }
    end_phase("counting");
    say("Vocab size: ", vocabulary_.size() + 1,
        "\nWords in train file: ", corpus->totals().words + vocabulary_.line_ends);
    if (vocabulary_file_) write_vocabulary(vocabulary_, vocabulary_file_->sink());
    if (corpus_file_)
      save_corpus(vocabulary_, *corpus, min_count(), sources_, corpus_file_->sink());
    if (output_ || context_) {
      train(*corpus);
      corpus.reset();
      write();
    }
    poll_signals();
    for (auto* file : {&vocabulary_file_, &corpus_file_, &context_, &output_}) {
      if (*file) (*file)->commit();
    }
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
    return static_cast<std::uint64_t>(options_.min_count);
  }

  Corpus read_saved() {
    SavedCorpus saved = load_corpus(request_.train, crew_);
    require_min_count(saved.min_count, min_count(), request_.train);
    vocabulary_ = std::move(saved.vocabulary);
    sources_ = std::move(saved.sources);
    end_phase("reading");
    return std::move(saved.corpus);
  }

  Corpus read_text() {
    const std::string& listed = request_.read_vocab;
    if (!listed.empty()) vocabulary_ = parse_vocabulary(read_whole(listed), listed, min_count());
    if (const auto source = Source::of(request_.train)) sources_.push_back(*source);
    File file = File::open(request_.train);
    RawCorpus raw(crew_,
                  {static_cast<std::uint64_t>(request_.memory_mb) * 1'000'000, request_.scratch});
    TextReader reader(raw);
    reader.add_file(file);
    reader.flush();
    end_phase("reading");
    if (listed.empty()) vocabulary_ = raw.count(min_count());
    return raw.encode(vocabulary_.words);
  }

  void train(const Corpus& corpus) {
    require_model_memory(options_, vocabulary_.size());
    const Noise noise = options_.noise_count() > 0 ? policy_(vocabulary_) : Noise{};
    const Plan plan(options_, vocabulary_.counts, noise.weights);
    if (noise.rate) say("Noise: ", options_.noise, ", rate ", std::setprecision(4), *noise.rate);
    say("Kernel: ", plan.kernels.name, ", threads: ", crew_.threads);

    // Row 0 is the line end's, which the files need and training never sees.
    const std::size_t words = vocabulary_.size();
    const auto columns = static_cast<std::size_t>(options_.size);
    inputs_ = Matrix(words + 1, columns);
    outputs_ = Matrix(options_.noise_count() > 0 ? words + 1 : 1, columns);
    const Matrix nodes(options_.hs != 0 ? words : 0, columns);
    const Model model{inputs_.slice(1, words), outputs_.slice(1, outputs_.rows - 1), nodes, {}};
    const double range = options_.init_range / static_cast<double>(columns);
    randomize(inputs_.slice(0, 1), 0, range, ~static_cast<std::uint64_t>(options_.seed), crew_);
    randomize(model.input, 0, range, static_cast<std::uint64_t>(options_.seed), crew_);

    const auto epochs = static_cast<std::uint64_t>(options_.epochs);
    const Rates rates{options_.first_rate(), options_.last_rate()};
    ProgressLine progress(corpus.totals().words, epochs, request_.debug > 1);
    for (std::uint64_t epoch = 0; epoch < epochs; ++epoch) {
      const Tally tally = train_pass(plan, corpus, model, {epoch, rates.piece(epoch, epochs)},
                                     [&](const Tally& so_far) {
                                       poll_signals();
                                       progress.update(epoch, so_far, false);
                                     });
      progress.update(epoch, tally, true);
    }
    if (options_.add_context != 0) {
      const auto share = static_cast<float>(options_.add_context);
      for (std::size_t at = 0; at < inputs_.rows * inputs_.stride; ++at)
        inputs_.data[at] += share * outputs_.data[at];
    }
    end_phase("training");
  }

  [[nodiscard]] std::string_view key(std::size_t row) const {
    return row == 0 ? kLineEndWord : vocabulary_.words.word(row - 1);
  }

  void write_vectors(MatrixView vectors, AtomicFile& file) const {
    write_vector_header(vectors.rows, vectors.columns, file.sink());
    write_vector_rows([this](std::size_t row) { return key(row); }, vectors,
                      request_.binary != 0 ? VectorFormat::binary : VectorFormat::text, crew_,
                      file.sink());
  }

  void write() {
    if (context_) write_vectors(outputs_, *context_);
    if (!output_) return;
    if (request_.classes == 0) return write_vectors(inputs_, *output_);
    std::string text;
    const auto classes = cluster(inputs_, static_cast<std::size_t>(request_.classes), crew_);
    for (std::size_t row = 0; row < classes.size(); ++row)
      text.append(key(row)).append(" ").append(std::to_string(classes[row])).append("\n");
    output_->write(text);
  }

  const Request& request_;
  const Options& options_;
  Crew crew_;
  NoisePolicy policy_;
  std::optional<AtomicFile> output_, context_, vocabulary_file_, corpus_file_;
  std::vector<Source> sources_;
  Vocabulary vocabulary_;
  Matrix inputs_, outputs_;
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
  return program.run({argv + 1, argv + argc}, [&] {
    if (!request.preset.empty()) {
      apply_preset(request);
      program.parse({argv + 1, argv + argc});
    }
    validate(request);
    Job(request).run();
  });
}
