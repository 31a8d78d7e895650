#include "base/error.h"
#include "bindings/array_trainer.h"
#include "fasttext/supervised.h"
#include "fasttext/word_vectors.h"

namespace zipfvec {
namespace {

using fasttext::Header;
using fasttext::Lesson;
using fasttext::StoredMatrix;
using FastTextModel = fasttext::Model;
using HeaderTuple = std::tuple<int, int, int, int, int, int, int, int, int, int, int, int, double>;

/// Only Python objects hold the result for good, so it ends with the GIL held.
std::shared_ptr<const void> owner_of(py::object object) {
  return std::make_shared<py::object>(std::move(object));
}

std::string utf8_of(py::handle string) {
  if (PyBytes_Check(string.ptr())) return string.cast<std::string>();
  std::deque<std::string> storage;
  if (!PyUnicode_Check(string.ptr()))
    throw py::type_error(concat("expected a string, not ", Py_TYPE(string.ptr())->tp_name));
  return std::string(key_bytes(string, storage));
}

std::int64_t entry_of(const FastTextModel& model, py::handle token) {
  const WordId id = model.dictionary->entries().find(WordKey(utf8_of(token)));
  return id == kNoWord ? std::int64_t{-1} : id;
}

py::array matrix_of(const StoredMatrix& matrix) {
  py::array_t<float> all({matrix.rows, matrix.columns});
  const MatrixView view = rows_view(all);
  without_gil([&] { matrix.read_all(view, python_pool()); });
  return all;
}

py::array mean_of(const FastTextModel& model, std::span<const WordId> rows) {
  if (std::ranges::any_of(rows, [&](WordId row) { return row >= model.contents.inputs.rows; }))
    throw py::index_error(concat("the model has ", model.contents.inputs.rows, " input rows"));
  py::array_t<float> mean(static_cast<py::ssize_t>(model.contents.inputs.columns));
  model.mean(rows, mean.mutable_data());
  return mean;
}

template <class WordAt>
py::array vectors_of(const FastTextModel& model, std::size_t count, const WordAt& word_at) {
  constexpr std::size_t kWordsInTask = 1024;
  py::array_t<float> vectors({count, model.contents.inputs.columns});
  const MatrixView view = rows_view(vectors);
  const auto fill = [&](std::size_t begin, std::size_t end) {
    for (std::size_t at = begin; at < end; ++at)
      model.mean(model.rows_of_word(word_at(at)), view.row(at));
  };
  count <= kWordsInTask ? fill(0, count)
                        : without_gil([&] { python_pool().for_ranges(count, kWordsInTask, fill); });
  return vectors;
}

py::tuple labels_in(const FastTextModel& model, const py::tuple& strings) {
  const std::vector<classify::Text> texts = texts_of(strings);
  std::vector<WordId> labels;
  std::vector<std::int64_t> counts;
  without_gil([&] {
    fasttext::Splitter splitter;
    for (const classify::Text& text : texts) {
      const fasttext::Line line = model.dictionary->read(text, splitter);
      if (!line.rows.empty()) labels.insert(labels.end(), line.labels.begin(), line.labels.end());
      counts.push_back(line.rows.empty() ? 0 : std::ssize(line.labels));
    }
  });
  return py::make_tuple(array_of(labels), array_of(counts));
}

void bind_sources(py::class_<FastTextModel>& model) {
  const auto opened = [](const fasttext::Source& source, const py::str& label_prefix) {
    const std::string prefix = utf8_of(label_prefix);
    return without_gil([&] { return FastTextModel(fasttext::read_contents(source), prefix); });
  };
  model
      .def_static("of_file",
                  [=](int descriptor, const py::str& name, const py::str& prefix) {
                    return opened(fasttext::Source::of(File::duplicate(descriptor, utf8_of(name))),
                                  prefix);
                  })
      .def_static("of_bytes",
                  [=](const Array<std::uint8_t>& bytes, const py::str& prefix) {
                    return opened(fasttext::Source::of(bytes_of(bytes.request()), "its tensor",
                                                       owner_of(bytes)),
                                  prefix);
                  })
      .def_static("of_words",
                  [](const Settings& settings, const py::sequence& keys,
                     const Array<std::uint64_t>& counts, std::uint64_t tokens,
                     const py::array& vectors, const py::object& table, const py::array& outputs,
                     std::int32_t rate_update, std::int32_t word_ngrams, const py::str& prefix) {
                    const Spelt spelt(keys);
                    const fasttext::WordVectors words{
                        settings,           spelt.words,
                        span_of(counts),    tokens,
                        rows_view(vectors), table.cast<const NgramTable&>(),
                        rows_view(outputs), rate_update,
                        word_ngrams};
                    const auto owner = owner_of(py::make_tuple(vectors, table, outputs));
                    return FastTextModel(fasttext::contents_of(words, owner), utf8_of(prefix));
                  })
      .def("held",
           [](const FastTextModel& own) {
             return without_gil([&] { return own.held(python_pool()); });
           })
      .def("with_matrices",
           [](const FastTextModel& own, const py::array& inputs, const py::array& outputs) {
             return own.with(StoredMatrix::of(rows_view(inputs), owner_of(inputs)),
                             StoredMatrix::of(rows_view(outputs), owner_of(outputs)));
           })
      .def("write", [](const FastTextModel& own, const py::function& write) {
        without_gil(
            [&] { fasttext::write_contents(own.contents, python_pool(), python_sink(write)); });
      });
}

void bind_facts(py::class_<FastTextModel>& model) {
  model
      .def_property_readonly("header",
                             [](const FastTextModel& own) {
                               const auto [a, b, c, d, e, f, g, h, i, j, k, l, t] =
                                   own.contents.header;
                               return HeaderTuple(a, b, c, d, e, f, g, h, i, j, k, l, t);
                             })
      .def_property_readonly("version",
                             [](const FastTextModel& own) { return own.contents.version; })
      .def_property_readonly("tokens", [](const FastTextModel& own) { return own.contents.tokens; })
      .def_property_readonly("words", [](const FastTextModel& own) { return own.contents.words; })
      .def_property_readonly("labels",
                             [](const FastTextModel& own) { return own.contents.labels(); })
      .def_property_readonly("is_quantised",
                             [](const FastTextModel& own) { return bool(own.contents.quantised); })
      .def_property_readonly(
          "label_prefix",
          [](const FastTextModel& own) { return text_object(own.dictionary->label_prefix()); })
      .def_property_readonly("starts",
                             [](const FastTextModel& own) {
                               return std::pair(own.contents.inputs.start,
                                                own.contents.outputs.start);
                             })
      .def("spellings",
           [](const FastTextModel& own, std::size_t first, std::size_t end) {
             py::list found;
             for (std::size_t id = first; id < std::min(end, own.contents.entries->size()); ++id)
               found.append(py::bytes(own.dictionary->entries().word(id)));
             return found;
           })
      .def("counts",
           [](const FastTextModel& own, std::size_t first, std::size_t end) {
             const std::vector<std::uint64_t>& counts = own.contents.entries->counts;
             std::vector<std::int64_t> found;
             for (std::size_t id = first; id < std::min(end, counts.size()); ++id)
               found.push_back(static_cast<std::int64_t>(counts[id]));
             return array_of(found);
           })
      .def("inputs", [](const FastTextModel& own) { return matrix_of(own.contents.inputs); })
      .def("outputs", [](const FastTextModel& own) { return matrix_of(own.contents.outputs); });
}

void bind_lookups(py::class_<FastTextModel>& model) {
  model.def("entry_of", entry_of)
      .def("labels_in", labels_in)
      .def("bucket_of",
           [](const FastTextModel& own, py::handle ngram) {
             if (own.dictionary->buckets().count() == 0) throw Error("the model has no buckets");
             return own.dictionary->buckets().bucket_of(fasttext::hash_of(utf8_of(ngram)));
           })
      .def("subwords",
           [](const FastTextModel& own, py::handle string) {
             const std::string word = utf8_of(string);
             std::string scratch;
             py::list ngrams;
             own.dictionary->ngrams().for_each(
                 word, scratch,
                 [&](std::uint32_t, std::string_view ngram) { ngrams.append(py::bytes(ngram)); });
             return py::make_tuple(ngrams, own.rows_of_word(word));
           })
      .def("input_vector",
           [](const FastTextModel& own, WordId row) {
             return mean_of(own, {&row, 1});
           })
      .def("word_vector",
           [](const FastTextModel& own, py::handle word) {
             return mean_of(own, own.rows_of_word(utf8_of(word)));
           })
      .def("text_vector",
           [](const FastTextModel& own, py::handle text) {
             fasttext::Splitter splitter;
             return mean_of(own, own.dictionary->read(text_of(text), splitter).rows);
           })
      .def("word_vectors",
           [](const FastTextModel& own, const std::vector<std::string>& words) {
             return vectors_of(own, words.size(),
                               [&](std::size_t at) -> std::string_view { return words[at]; });
           })
      .def("known_vectors", [](const FastTextModel& own) {
        return vectors_of(own, own.contents.words,
                          [&](std::size_t id) { return own.dictionary->entries().word(id); });
      });
}

void bind_supervised(py::module_& module) {
  module.attr("MOST_PHRASE_WORDS") = fasttext::kMostPhraseWords;
  module.def("add_fasttext_lines", [](RawCorpus& raw, const py::tuple& strings) {
    const std::vector<classify::Text> texts = texts_of(strings);
    without_gil([&] { fasttext::add_lines(raw, texts); });
  });
  py::class_<Lesson>(module, "Lesson")
      .def(py::init([](const classify::TrainingTexts& texts, const HeaderTuple& values,
                       const py::str& label_prefix, std::uint64_t min_label_count,
                       const py::sequence& given_words) {
             const Header header = std::apply([](auto... each) { return Header{each...}; }, values);
             const std::string prefix = utf8_of(label_prefix);
             const Spelt spelt(given_words);
             return without_gil([&] {
               return std::make_unique<Lesson>(texts, header, prefix, min_label_count, spelt.words,
                                               python_pool());
             });
           }),
           py::keep_alive<1, 2>())
      .def_property_readonly("rows", &Lesson::rows)
      .def_property_readonly("labelled_texts", &Lesson::labelled_texts)
      .def("rows_of",
           [](const Lesson& lesson, const py::sequence& words) {
             const Spelt spelt(words);
             std::vector<std::int64_t> rows;
             for (const std::string_view word : spelt.words) {
               const WordId id = lesson.contents().entries->words.find(WordKey(word));
               rows.push_back(id < lesson.contents().words ? id : std::int64_t{-1});
             }
             return array_of(rows);
           })
      .def("model", [](const Lesson& lesson, const py::array& inputs, const py::array& outputs) {
        return lesson.model(rows_view(inputs), rows_view(outputs), owner_of(inputs));
      });
  py::class_<fasttext::Supervised, Method>(module, "Supervised")
      .def(py::init<const Settings&, const Lesson&>(), py::keep_alive<1, 3>())
      .def_property_readonly("shapes",
                             [](const fasttext::Supervised& method) { return method.plan.shapes; });
}

}  // namespace

void bind_fasttext(py::module_& module) {
  module.def("fasttext_merges", [](const Array<std::uint64_t>& counts) {
    return array_of(fasttext_merges(span_of(counts)));
  });
  py::class_<FastTextModel> model(module, "FastTextModel");
  bind_sources(model);
  bind_facts(model);
  bind_lookups(model);
  bind_supervised(module);
}

}  // namespace zipfvec
