#include "base/text.h"
#include "bindings/convert.h"
#include "fasttext/labeller.h"

namespace zipfvec {
namespace {

using classify::Lines;
using fasttext::Choice;
using Choices = std::vector<Choice>;

/// A Labeller, whose answers have the types of fastText's module.
class FastTextLabeller {
 public:
  FastTextLabeller(const fasttext::Model& model, const ThreadPool& pool)
      : labeller(model, pool), names_(model.contents.labels()) {}

  /// `most` is -1 for all labels.
  std::vector<Choices> best(std::span<const classify::Text> texts, std::int64_t most,
                            float threshold, int threads) const {
    const fasttext::Wanted wanted{
        most == -1 ? names_.size() : static_cast<std::size_t>(std::max<std::int64_t>(most, 0)),
        threshold};
    return without_gil(
        [&] { return labeller.best(texts, wanted, python_pool(texts.size() > 1 ? threads : 1)); });
  }

  template <class Names>
  Names names_of(const Choices& choices, const char* errors) {
    Names names(choices.size());
    PyObject** slot = PySequence_Fast_ITEMS(names.ptr());
    for (const Choice choice : choices) *slot++ = name_of(choice.label, errors).release().ptr();
    return names;
  }

  template <class Number>
  py::array reported(const Choices& choices, const py::dtype& type) const {
    // pybind11's own constructor would take as long as a short text does.
    const auto& numpy = py::detail::npy_api::get();
    const auto size = static_cast<Py_intptr_t>(choices.size());
    auto array = py::reinterpret_steal<py::array>(numpy.PyArray_NewFromDescr_(
        numpy.PyArray_Type_, type.inc_ref().ptr(), 1, &size, nullptr, nullptr, 0, nullptr));
    if (!array) throw py::error_already_set();
    std::ranges::transform(choices, static_cast<Number*>(array.mutable_data()),
                           [&](Choice choice) { return choice.probability + labeller.floor(); });
    return array;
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

py::tuple answer_one(FastTextLabeller& own, py::handle string, Lines lines, std::int64_t most,
                     float threshold, const char* errors) {
  const classify::Text text = text_of(string, lines);
  const Choices choices = std::move(own.best({&text, 1}, most, threshold, 1)[0]);
  return py::make_tuple(own.names_of<py::tuple>(choices, errors),
                        own.reported<double>(choices, py::dtype::of<double>()));
}

py::tuple answer_many(FastTextLabeller& own, const py::tuple& strings, std::int64_t most,
                      float threshold, const char* errors, int threads) {
  const std::vector<Choices> found =
      own.best(texts_of(strings, Lines::kOne), most, threshold, threads);
  const py::dtype type = py::dtype::of<float>();
  py::list names, numbers;
  for (const Choices& choices : found) {
    names.append(own.names_of<py::list>(choices, errors));
    numbers.append(own.reported<float>(choices, type));
  }
  return py::make_tuple(names, numbers);
}

py::tuple answer_flat(const FastTextLabeller& own, const py::tuple& strings, std::int64_t most,
                      float threshold, int threads) {
  std::vector<WordId> labels;
  std::vector<float> probabilities;
  std::vector<std::int64_t> counts;
  for (const Choices& choices : own.best(texts_of(strings), most, threshold, threads)) {
    counts.push_back(std::ssize(choices));
    for (const Choice choice : choices)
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
