#include "base/text.h"
#include "bindings/convert.h"
#include "fasttext/labeller.h"

namespace zipfvec {
namespace {

using classify::Lines;
using Choices = std::vector<fasttext::Choice>;

/// Room for a text's answer.
template <class Names, class Number>
struct Answer {  // NOLINT(bugprone-exception-escape): pybind11 checks the GIL in debug builds.
  explicit Answer(std::size_t count) : names(count) {
    // pybind11's own constructor would take as long as a short text does.
    const auto& numpy = py::detail::npy_api::get();
    const auto size = static_cast<Py_intptr_t>(count);
    numbers = py::reinterpret_steal<py::object>(
        numpy.PyArray_NewFromDescr_(numpy.PyArray_Type_, py::dtype::of<Number>().release().ptr(), 1,
                                    &size, nullptr, nullptr, 0, nullptr));
    if (!numbers) throw py::error_already_set();
  }

  Names names;
  py::object numbers;
};

/// A Labeller, whose answers have the types of fastText's module.
class FastTextLabeller {
 public:
  FastTextLabeller(const fasttext::Model& model, const ThreadPool& pool)
      : labeller(model, pool), names_(model.contents.labels()) {}

  /// `most` is -1 for all labels.
  std::vector<Choices> best(std::span<const classify::Text> texts, std::int64_t most,
                            float threshold, const ThreadPool& pool) const {
    const fasttext::Wanted wanted{
        most == -1 ? names_.size() : static_cast<std::size_t>(std::max<std::int64_t>(most, 0)),
        threshold};
    return without_gil([&] { return labeller.best(texts, wanted, pool); });
  }

  template <class Names, class Number>
  void fill(Answer<Names, Number>& answer, const Choices& choices, const char* errors) {
    PyObject** slot = PySequence_Fast_ITEMS(answer.names.ptr());
    auto* number =
        static_cast<Number*>(py::reinterpret_borrow<py::array>(answer.numbers).mutable_data());
    for (const auto choice : choices) {
      *slot++ = name_of(choice.label, errors).release().ptr();
      *number++ = choice.probability + labeller.floor();
    }
  }

  const fasttext::Labeller labeller;

 private:
  /// Only a name that is UTF-8 is kept, since another depends on `errors`.
  py::object name_of(WordId label, const char* errors) {
    if (names_[label]) return names_[label];
    const fasttext::Contents& contents = labeller.model().contents;
    const std::string_view bytes = contents.entries->words.word(contents.words + label);
    py::object name = py::bytes(bytes).attr("decode")("utf-8", errors);
    if (text_prefix(bytes) == bytes.size()) names_[label] = name;
    return name;
  }

  std::vector<py::object> names_;
};

/// Counting the cores takes longer than one text does.
ThreadPool pool_for(const py::tuple& strings, int threads) {
  return python_pool(strings.size() > 1 ? threads : 1);
}

py::tuple answer_one(FastTextLabeller& own, py::handle string, Lines lines, std::int64_t most,
                     float threshold, const char* errors) {
  const classify::Text text = text_of(string, lines);
  const Choices choices = std::move(own.best({&text, 1}, most, threshold, {})[0]);
  Answer<py::tuple, double> answer(choices.size());
  own.fill(answer, choices, errors);
  return py::make_tuple(answer.names, answer.numbers);
}

py::tuple answer_many(FastTextLabeller& own, const py::tuple& strings, std::int64_t most,
                      float threshold, const char* errors, int threads) {
  const std::vector<classify::Text> texts = texts_of(strings, Lines::kOne);
  std::vector<Answer<py::list, float>> answers;
  answers.reserve(texts.size());
  ThreadPool pool = pool_for(strings, threads);
  // For short texts, Python's objects take a sixth of the time.
  pool.meanwhile = [&] {
    if (threads == 1 || most != 1) return;
    with_gil([&] {
      while (answers.size() < texts.size()) answers.emplace_back(1);
    });
  };
  const std::vector<Choices> found = own.best(texts, most, threshold, pool);
  py::list names, numbers;
  for (std::size_t at = 0; at < found.size(); ++at) {
    if (at == answers.size()) answers.emplace_back(found[at].size());
    if (answers[at].names.size() != found[at].size())
      answers[at] = Answer<py::list, float>(found[at].size());
    own.fill(answers[at], found[at], errors);
    names.append(answers[at].names), numbers.append(answers[at].numbers);
  }
  return py::make_tuple(names, numbers);
}

py::tuple answer_flat(const FastTextLabeller& own, const py::tuple& strings, std::int64_t most,
                      float threshold, int threads) {
  std::vector<WordId> labels;
  std::vector<float> probabilities;
  std::vector<std::int64_t> counts;
  for (const Choices& choices :
       own.best(texts_of(strings), most, threshold, pool_for(strings, threads))) {
    counts.push_back(std::ssize(choices));
    for (const auto choice : choices)
      labels.push_back(choice.label), probabilities.push_back(choice.probability);
  }
  return py::make_tuple(array_of(labels), array_of(probabilities), array_of(counts));
}

}  // namespace

void bind_fasttext_answers(py::module_& module) {
  py::class_<FastTextLabeller>(module, "FastTextLabeller")
      .def(py::init([](const fasttext::Model& model) {
        return without_gil(
            [&] { return std::make_unique<FastTextLabeller>(model, python_pool()); });
      }))
      .def_property_readonly("model",
                             [](const FastTextLabeller& own) { return own.labeller.model(); })
      .def_property_readonly("floor",
                             [](const FastTextLabeller& own) { return own.labeller.floor(); })
      .def("one",
           [](FastTextLabeller& own, py::handle text, std::int64_t most, float threshold,
              const char* errors, bool is_ended) {
             return answer_one(own, text, is_ended ? Lines::kOne : Lines::kUnended, most, threshold,
                               errors);
           })
      .def("many", answer_many)
      .def("best", answer_flat)
      .def("probabilities",
           [](const FastTextLabeller& own, const py::tuple& strings, int threads) {
             const std::vector<classify::Text> texts = texts_of(strings);
             py::array_t<float> found({texts.size(), own.labeller.model().contents.labels()});
             const MatrixView view = rows_view(found);
             without_gil([&] { own.labeller.probabilities(texts, view, python_pool(threads)); });
             return found;
           })
      .def("pushes", [](const FastTextLabeller& own, const py::str& string, WordId label) {
        const classify::Text text = text_of(string);
        py::list found;
        for (const auto& [word, push] :
             without_gil([&] { return own.labeller.pushes(text, label); }))
          found.append(py::make_tuple(text_object(word), push));
        return found;
      });
}

}  // namespace zipfvec
