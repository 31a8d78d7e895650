#include "cli/train_request.h"

#include "base/error.h"
#include "corpus/corpus_file.h"

namespace zipfvec {
namespace {

void validate(const Request& request) {
  validate(request.settings, Spelling::flag);
  if (request.train.empty()) throw Error("-train is missing: name the text to learn from");
  if (!request.trains() && request.save_vocab.empty() && request.save_corpus.empty()) {
    throw Error("-output is missing: name the file for the vectors");
  }
  if (request.classes < 0 || request.memory_mb < 0)
    throw Error("-classes and -memory must not be negative");
  if (!request.save_context.empty() && request.settings.noise_count() == 0) {
    throw Error(
        "-save-context needs output vectors, which hierarchical softmax alone does not have");
  }
  if (request.settings.max_n > 0 && !request.settings.has_subwords())
    throw Error("-maxn needs a -minn that is no larger, and a -bucket above 0");
  if (!request.read_vocab.empty() &&
      (!request.save_corpus.empty() || is_saved_corpus(request.train))) {
    throw Error("-read-vocab does not go with a saved corpus, which holds its own counts");
  }
  require_distinct(
      {request.train, request.read_vocab == request.save_vocab ? "" : request.read_vocab},
      {request.output, request.save_context, request.save_vocab, request.save_corpus,
       request.save_fasttext});
}

}  // namespace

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
          {"save-fasttext", &request.save_fasttext, "Where the model goes, as fastText's .bin"},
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
  for (const SettingSpec& spec : setting_specs()) {
    const std::string help = spec.automatic != nullptr
                                 ? concat(spec.help, " (default ", spec.automatic, ")")
                                 : spec.help;
    std::visit(
        [&](auto field) {
          program.flags.push_back({spec.flag_name(), &(request.settings.*field), help});
        },
        spec.field);
  }
  return program;
}

void complete(Request& request, const std::set<std::string>& flags) {
  for (const SettingSpec& spec : setting_specs()) {
    if (flags.contains(spec.flag_name())) request.given.insert(spec.name);
  }
  // A model with sub-words starts as fastText's does, and any other as word2vec.c's.
  if (request.settings.has_subwords() && !request.given.contains("init_range"))
    request.settings.init_range = 1;
  // The preset's name is checked now, and its values wait for the counts.
  if (!request.preset.empty()) choose_preset(request.settings, request.preset, request.given);
  validate(request);
}

}  // namespace zipfvec
