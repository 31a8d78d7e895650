// zipfvec-phrase: word2phrase's flags and score.

#include <algorithm>
#include <cmath>
#include <iostream>

#include "base/error.h"
#include "base/os/atomic_file.h"
#include "base/os/machine.h"
#include "cli/program.h"
#include "corpus/phrase_counts.h"
#include "corpus/text_reader.h"

namespace zipfvec {
namespace {

struct Request {
  std::string train, output, scoring = "word2phrase";
  std::int64_t min_count = 5, debug = 2, threads = -1;
  double threshold = 100;
};

void validate(const Request& request) {
  if (request.train.empty() || request.output.empty())
    throw Error("both -train and -output are needed");
  if (request.min_count < 0) throw Error("-min-count must not be negative");
  if (!std::isfinite(request.threshold)) throw Error("-threshold must be finite");
  if (request.scoring == "npmi" && std::abs(request.threshold) > 1)
    throw Error("-threshold must be from -1 to 1 with -scoring npmi");
  if (request.threads != -1 && (request.threads < 1 || request.threads > kMaxThreads))
    throw Error("-threads must be from 1 to ", kMaxThreads);
  require_distinct({request.train}, {request.output});
}

void append_line(std::span<const WordId> line, const WordIndex& words, const PhraseSet& phrases,
                 std::string& text) {
  std::size_t written = 0;
  const auto write_until = [&](std::size_t end, char separator) {
    for (; written < end; ++written) text.append(words.word(line[written])).push_back(separator);
  };
  phrases.find(
      line.size(), [&](std::size_t at) { return words.word(line[at]); },
      [&](std::size_t begin, std::size_t end, WordId) {
        write_until(begin, ' ');
        write_until(end - 1, '_');
      });
  write_until(line.size(), ' ');
  if (!line.empty()) text.pop_back();
  text.push_back('\n');
}

void write_text(const Corpus& corpus, const WordIndex& words, const PhraseSet& phrases,
                AtomicFile& output) {
  constexpr std::size_t kIdsAtOnce = std::size_t{1} << 16;
  std::vector<WordId> ids, line;
  std::string text;
  for (std::uint64_t first = 0; first < corpus.size(); first += kIdsAtOnce) {
    poll_signals();
    corpus.read(first, kIdsAtOnce, ids);
    for (const WordId id : ids) {
      if (id != kSentenceEnd) {
        line.push_back(id);
      } else {
        append_line(line, words, phrases, text);
        line.clear();
      }
    }
    output.write(text);
    text.clear();
  }
}

void run(const Request& request) {
  validate(request);
  const PhraseScore score = phrase_score(request.scoring);
  AtomicFile output(request.output);
  File file = File::open(request.train);
  RawCorpus raw(
      {request.threads > 0 ? static_cast<int>(request.threads) : usable_cores(), poll_signals}, {});
  TextReader reader(raw);
  reader.add_file(file);
  reader.flush();
  if (raw.tokens() == 0) throw Error(file.name(), " is empty");
  PhraseCounts counts({}, "_");
  const Corpus corpus = counts.add(raw);
  const auto min_count = static_cast<std::uint64_t>(request.min_count);
  const PhraseSet phrases = counts.select(score, request.threshold, min_count, min_count);
  write_text(corpus, counts.words().words, phrases, output);
  output.commit();
  if (request.debug > 0)
    std::cerr << "Words in train file: " << counts.tokens() << "\nPhrases: " << phrases.size()
              << '\n';
}

}  // namespace
}  // namespace zipfvec

int main(int argc, char** argv) {
  using namespace zipfvec;
  Request request;
  const Program program{
      "zipfvec-phrase",
      "-train TEXT -output TEXT [-flag value]...",
      {
          {"train", &request.train, "The text to find phrases in; - for standard input"},
          {"output", &request.output, "Where the text goes, with its phrases joined by _"},
          {"min-count", &request.min_count, "Ignore pairs seen fewer times"},
          {"threshold", &request.threshold, "Join the pairs that score above this"},
          {"scoring", &request.scoring, "word2phrase, npmi, or default for gensim's score"},
          {"threads", &request.threads, "Threads (default: the usable cores)"},
          {"debug", &request.debug, "0 is silent"},
      }};
  return program.run({argv + 1, argv + argc}, [&](const auto&) { run(request); });
}
