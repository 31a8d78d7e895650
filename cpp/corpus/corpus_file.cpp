#include "corpus/corpus_file.h"

#include <array>
#include <chrono>

#include "base/error.h"

namespace zipfvec {
namespace {

namespace fs = std::filesystem;

constexpr std::array<char, 8> kMagic{'\x89', 'Z', 'V', 'C', 'O', 'R', 'P', '\n'};
constexpr std::uint64_t kVersion = 3;  // A file has the lowest version that can hold it.
constexpr std::size_t kIdsAtOnce = std::size_t{1} << 18;

struct Header {
  std::array<char, 8> magic = kMagic;
  std::uint64_t version = kVersion;
  std::uint64_t catalogue_bytes = 0;
  std::uint64_t ids = 0;
};

void put(std::string& out, std::uint64_t number) {
  out.append(reinterpret_cast<const char*>(&number), sizeof number);
}

void put(std::string& out, std::string_view text) {
  put(out, text.size());
  out.append(text);
}

class Cursor {
 public:
  Cursor(std::string_view bytes, const std::string& name) : rest_(bytes), name_(name) {}

  std::uint64_t number() {
    std::uint64_t value = 0;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }
  std::string_view text() { return take(number()); }
  [[noreturn]] void refuse() const { throw Error(name_, " is damaged: save the corpus again"); }

 private:
  std::string_view take(std::size_t size) {
    if (size > rest_.size()) refuse();
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  std::string_view rest_;
  const std::string& name_;
};

/// Whether each word occurs as often as the vocabulary says, and nothing else does.
bool matches_counts(const Corpus& corpus, const Vocabulary& vocabulary, const ThreadPool& pool) {
  // Comparing sums of hashes needs no table of counts for each thread.
  const auto hash = [](std::uint64_t id) { return mix(id + 1, 0x9E3779B97F4A7C15ULL); };
  std::atomic<std::uint64_t> balance{corpus.totals().sentences * hash(kSentenceEnd)};
  for (std::size_t id = 0; id < vocabulary.size(); ++id)
    balance += vocabulary.counts[id] * hash(id);
  std::atomic<bool> in_range{true};
  pool.for_ranges(corpus.size(), kIdsAtOnce, [&](std::size_t begin, std::size_t end) {
    std::vector<WordId> ids;
    corpus.read(begin, end - begin, ids);
    std::uint64_t sum = 0;
    for (const WordId id : ids) {
      if (id >= vocabulary.size() && id != kSentenceEnd) in_range = false;
      sum += hash(id);
    }
    balance -= sum;
  });
  return in_range && balance == 0;
}

}  // namespace

std::optional<Source> Source::of(const fs::path& name) {
  const fs::path path = with_home(name);
  std::error_code unreadable;
  if (!fs::is_regular_file(path, unreadable)) return std::nullopt;
  const auto modified =
      std::chrono::file_clock::to_sys(fs::last_write_time(path)).time_since_epoch();
  return Source{fs::canonical(path), fs::file_size(path),
                static_cast<std::uint64_t>(
                    std::chrono::duration_cast<std::chrono::nanoseconds>(modified).count())};
}

void save_corpus(const Vocabulary& vocabulary, const Corpus& corpus, std::uint64_t min_count,
                 const std::vector<Source>& sources, const Origin& origin, const Sink& sink) {
  std::string catalogue;
  const CorpusTotals& totals = corpus.totals();
  for (const std::uint64_t number :
       {min_count, totals.tokens, totals.sentences, vocabulary.line_ends})
    put(catalogue, number);
  put(catalogue, sources.size());
  for (const Source& source : sources) {
    put(catalogue, source.path);
    put(catalogue, source.size);
    put(catalogue, source.modified_ns);
  }
  put(catalogue, vocabulary.size());
  for (std::size_t id = 0; id < vocabulary.size(); ++id) {
    put(catalogue, vocabulary.words.word(id));
    put(catalogue, vocabulary.counts[id]);
  }
  std::uint64_t version = origin.tokenizer.empty() ? 1 : 2;
  if (!origin.groups.empty()) version = 3;
  if (version > 1) put(catalogue, origin.tokenizer);
  if (version > 2) put(catalogue, origin.groups);
  const Header header{
      .version = version, .catalogue_bytes = catalogue.size(), .ids = corpus.size()};
  sink({reinterpret_cast<const char*>(&header), sizeof header});
  sink(catalogue);
  std::vector<WordId> ids;
  for (std::uint64_t first = 0; first < corpus.size(); first += kIdsAtOnce) {
    corpus.read(first, kIdsAtOnce, ids);
    sink({reinterpret_cast<const char*>(ids.data()), ids.size() * sizeof(WordId)});
  }
}

bool is_saved_corpus(const fs::path& path) {
  std::array<char, 8> head{};
  return path != "-" && Source::of(path) && File::open(path).read(head) == head.size() &&
         head == kMagic;
}

SavedCorpus load_corpus(File file, const ThreadPool& pool) {
  const std::string name = file.name();
  std::array<char, 8> head{};
  if (file.is_regular() && file.size() >= head.size()) file.read_at(0, head.data(), head.size());
  if (head != kMagic) throw Error(name, " is not a saved zipfvec corpus");
  Header header;
  const std::uint64_t size = file.size();
  if (size >= sizeof header) file.read_at(0, &header, sizeof header);
  if (header.version == 0 || header.version > kVersion) {
    throw Error(name, " has corpus format ", header.version, ", newer than this zipfvec's ",
                kVersion, ": upgrade zipfvec");
  }
  const std::uint64_t first_id = sizeof header + header.catalogue_bytes;
  if (header.catalogue_bytes > size || header.ids > size ||
      first_id + header.ids * sizeof(WordId) != size) {
    throw Error(name, " is cut short or damaged (", size, " bytes): save the corpus again");
  }
  std::string catalogue(header.catalogue_bytes, '\0');
  file.read_at(sizeof header, catalogue.data(), catalogue.size());

  Cursor cursor(catalogue, name);
  const std::uint64_t min_count = cursor.number();
  CorpusTotals totals;
  totals.tokens = cursor.number();
  totals.sentences = cursor.number();
  totals.words = header.ids - totals.sentences;
  Vocabulary vocabulary;
  vocabulary.line_ends = cursor.number();
  std::vector<Source> sources;
  for (std::uint64_t left = cursor.number(); left > 0; --left) {
    sources.push_back({std::string(cursor.text()), cursor.number(), cursor.number()});
    // A text that is gone is no reason to refuse: the saved corpus stands in for it.
    if (Source::of(sources.back().path).value_or(sources.back()) != sources.back()) {
      throw Error(name, " is stale: ", sources.back().path,
                  " has changed since, so save the corpus again");
    }
  }
  for (std::uint64_t left = cursor.number(); left > 0; --left) {
    const WordKey word(cursor.text());
    vocabulary.top_count =
        std::max(vocabulary.top_count, vocabulary.counts[vocabulary.add(word, cursor.number())]);
  }
  Origin origin;
  if (header.version > 1) origin.tokenizer = cursor.text();
  if (header.version > 2) origin.groups = cursor.text();
  totals.id_bound = vocabulary.size();
  Corpus corpus(std::make_shared<BlobStore>(std::move(file)),
                {{nullptr, first_id, size - first_id}}, totals);
  if (!matches_counts(corpus, vocabulary, pool)) cursor.refuse();
  return {std::move(vocabulary), std::move(corpus), min_count, std::move(sources),
          std::move(origin)};
}

void require_min_count(std::uint64_t saved, std::uint64_t wanted, const std::string& name) {
  if (std::max<std::uint64_t>(saved, 1) == std::max<std::uint64_t>(wanted, 1)) return;
  throw Error(name, " was encoded with min_count ", saved, ", not ", wanted,
              ": use that, or encode the text again");
}

}  // namespace zipfvec
