#include "base/error.h"
#include "bindings/convert.h"
#include "bindings/sentences.h"
#include "corpus/builder.h"
#include "corpus/corpus_file.h"
#include "corpus/text_reader.h"

namespace zipfvec {
namespace {

Vocabulary make_vocabulary(const py::iterable& keys, const Array<std::uint64_t>& counts) {
  Vocabulary vocabulary;
  std::deque<std::string> storage;
  for (const py::handle key : keys) {
    const std::size_t id = vocabulary.size();
    const std::uint64_t count = counts.at(static_cast<py::ssize_t>(id));
    if (vocabulary.add(WordKey(key_bytes(key, storage)), count) != id)
      throw Error("the key ", py::repr(key).cast<std::string>(), " is listed twice");
    vocabulary.top_count = std::max(vocabulary.top_count, count);
    storage.clear();
  }
  return vocabulary;
}

py::list keys_of(const WordCounts& words) {
  py::list keys(words.size());
  for (std::size_t id = 0; id < words.size(); ++id) keys[id] = key_object(words.words.word(id));
  return keys;
}

void add_stream(TextReader& reader, const py::function& read, const std::filesystem::path& name) {
  const Released released;
  reader.add_stream(python_tap(read), name);
}

/// `count` gives up the Vocabulary that it returns.
py::tuple choose(const py::function& count, std::uint64_t min_count,
                 std::optional<std::size_t> most_words, const std::optional<py::function>& rule,
                 const Vocabulary* known) {
  Selection selection{min_count, most_words, {}, known != nullptr ? &known->words : nullptr};
  if (rule) {
    selection.rule = [&](std::string_view word, std::uint64_t seen, std::uint64_t fewest) {
      return (*rule)(key_object(word), seen, fewest).cast<std::optional<bool>>();
    };
  }
  Choice choice = choose_words(
      [&](std::uint64_t fewest) { return std::move(count(fewest).cast<Vocabulary&>()); },
      selection);
  return py::make_tuple(std::move(choice.vocabulary), choice.min_count);
}

}  // namespace

void bind_corpus(py::module_& module) {
  using Path = std::filesystem::path;
  module.attr("GROUPS") = Lexicon::kGroups;
  module.attr("NO_WORD") = kNoWord;
  module.attr("SENTENCE_END") = kSentenceEnd;

  py::class_<WordCounts>(module, "WordCounts")
      .def(py::init([](const std::vector<std::string>& packs) { return sum_packed_counts(packs); }))
      .def("packed",
           [](const WordCounts& words, std::uint64_t min_count) {
             return py::bytes(pack_counts(words, min_count));
           })
      .def("ranked",
           [](const WordCounts& words, std::uint64_t min_count) {
             return rank_words({&words, 1}, min_count);
           })
      .def("__len__", &WordCounts::size)
      .def("keys", keys_of)
      .def("counts", [](const WordCounts& words) { return array_of(words.counts); });
  py::class_<Vocabulary, WordCounts>(module, "Vocabulary")
      .def(py::init(&make_vocabulary))
      .def_readwrite("line_ends", &Vocabulary::line_ends)
      .def_readwrite("top_count", &Vocabulary::top_count);
  module.def("choose_words", choose);
  module.def("parse_vocabulary",
             [](const py::bytes& text, const Path& name, std::uint64_t min_count) {
               return parse_vocabulary(text, name, min_count);
             });

  py::class_<CorpusTotals>(module, "CorpusTotals")
      .def(py::init<std::uint64_t, std::uint64_t, std::uint64_t>())
      .def_readonly("tokens", &CorpusTotals::tokens)
      .def_readonly("words", &CorpusTotals::words)
      .def_readonly("sentences", &CorpusTotals::sentences);
  py::class_<Corpus>(module, "Corpus")
      .def("__len__", &Corpus::size)
      .def_property_readonly("totals", &Corpus::totals)
      .def_property_readonly("spilled_bytes", &Corpus::spilled_bytes)
      .def("first_places",
           [](const Corpus& corpus, std::size_t words) {
             return array_of(without_gil([&] { return first_places(corpus, words); }));
           })
      .def("read", [](const Corpus& corpus, std::uint64_t first, std::size_t count) {
        std::vector<WordId> ids;
        corpus.read(first, count, ids);
        return array_of(ids);
      });
  module.def("require_trainable",
             [](const CorpusTotals& totals, const Vocabulary& vocabulary, std::uint64_t min_count,
                const Path& name) { require_trainable(totals, vocabulary, min_count, name); });

  py::class_<RawCorpus>(module, "RawCorpus")
      .def(py::init([](int threads, std::uint64_t budget, const std::optional<Path>& scratch) {
        return std::make_unique<RawCorpus>(python_pool(threads),
                                           Budget{budget, scratch.value_or("")});
      }))
      .def_property_readonly("tokens", &RawCorpus::tokens)
      .def_property_readonly("line_ends", &RawCorpus::line_ends)
      .def("add_sentences",
           [](RawCorpus& corpus, const py::object& sentences) {
             with_gil([&] { add_sentences(corpus, sentences); });
           })
      .def("add_texts",
           [](RawCorpus& corpus, const py::object& texts, const py::function& without_markup,
              const py::bytes& folding, const py::function& split) {
             with_gil([&] { add_texts(corpus, texts, without_markup, folding, split); });
           })
      .def("add_ids", add_ids)
      .def("count", &RawCorpus::count, WithoutGil())
      .def("count_group", &RawCorpus::count_group, WithoutGil())
      .def("encode", [](RawCorpus& corpus, const Vocabulary& vocabulary,
                        std::optional<WordId> unknown, const Array<WordId>& ids) {
        if (ids.size() > 0 && span_of(ids).size() != vocabulary.size())
          throw Error("the ids do not match the words");
        return without_gil([&] {
          return corpus.encode(vocabulary.words,
                               {.unknown = unknown.value_or(kNoWord), .ids = span_of(ids)});
        });
      });

  py::class_<TextReader>(module, "TextReader")
      .def(py::init<RawCorpus&>(), py::keep_alive<1, 2>())
      .def(
          "add_file",
          [](TextReader& reader, const Path& path) {
            File file = File::open(path);
            reader.add_file(file);
          },
          WithoutGil())
      .def(
          "add_range",
          [](TextReader& reader, const Path& path, std::uint64_t first, std::uint64_t last) {
            reader.add_range(File::open(path), first, last);
          },
          WithoutGil())
      .def("add_stream", add_stream)
      .def("flush", &TextReader::flush, WithoutGil());

  py::class_<Source>(module, "Source")
      .def_static("of", Source::of)
      .def("__eq__", &Source::operator==, py::is_operator());
  module.def("require_min_count", [](std::uint64_t saved, std::uint64_t wanted, const Path& name) {
    require_min_count(saved, wanted, name);
  });
  module.def(
      "save_corpus",
      [](const Vocabulary& vocabulary, const Corpus& corpus, std::uint64_t min_count,
         const std::vector<Source>& sources, const std::string& tokenizer,
         const std::string& groups, const py::function& write) {
        save_corpus(vocabulary, corpus, min_count, sources, {tokenizer, groups},
                    python_sink(write));
      },
      WithoutGil());
  module.def(
      "load_corpus",
      [](int descriptor, const Path& name, int threads) {
        SavedCorpus saved = load_corpus(File::duplicate(descriptor, name), python_pool(threads));
        return std::tuple(std::move(saved.vocabulary), std::move(saved.corpus), saved.min_count,
                          std::move(saved.sources), saved.origin.tokenizer, saved.origin.groups);
      },
      WithoutGil());
}

}  // namespace zipfvec
