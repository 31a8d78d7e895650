#include "base/error.h"
#include "bindings/array_trainer.h"
#include "classify/calibrated.h"
#include "classify/census.h"
#include "classify/method.h"

namespace zipfvec {
namespace {

using classify::Alphabet;
using classify::FeatureKey;
using classify::Features;
using classify::Text;
using classify::TrainingTexts;

/// An array that is used where it lies, so it must have this very type.
template <class T>
std::span<const T> lasting(const py::array& array) {
  if (!py::isinstance<py::array_t<T, py::array::c_style>>(array) || array.ndim() != 1)
    throw Error("a table of the classifier has the wrong type or shape");
  return {static_cast<const T*>(array.data()), static_cast<std::size_t>(array.size())};
}

std::vector<Text> texts_in(const py::tuple& strings, Alphabet& alphabet) {
  std::vector<Text> texts = texts_of(strings);
  for (const Text& text : texts) alphabet.learn(text);
  return texts;
}

/// The key of each string that is one word, and otherwise -1.
py::array word_keys(Alphabet& alphabet, const py::tuple& strings) {
  std::vector<std::int64_t> keys;
  for (const Text& text : texts_in(strings, alphabet)) {
    std::int64_t key = -1, count = 0;
    alphabet.split(text, [&](std::span<const classify::Token> tokens) {
      for (const classify::Token& token : tokens)
        key = ++count == 1 ? std::int64_t{classify::key_of(classify::hash_of(token.text()))} : -1;
    });
    keys.push_back(key);
  }
  return array_of(keys);
}

void bind_texts(py::module_& module) {
  using classify::Kind;
  py::enum_<Kind>(module, "Kind")
      .value("SPACE", Kind::kSpace)
      .value("HIDDEN", Kind::kHidden)
      .value("LETTER", Kind::kLetter)
      .value("MARK", Kind::kMark)
      .value("SIGN", Kind::kSign)
      .value("UNSPACED", Kind::kUnspaced);
  py::class_<Alphabet>(module, "Alphabet")
      .def(py::init([](py::handle describe) {
             return std::make_unique<Alphabet>([describe](std::size_t page) {
               return describe(page * Alphabet::kPageSize, (page + 1) * Alphabet::kPageSize)
                   .cast<Alphabet::Describe::result_type>();
             });
           }),
           py::keep_alive<1, 2>())
      .def("word_keys", word_keys)
      .def("add_texts", [](Alphabet& alphabet, RawCorpus& raw, const py::tuple& strings) {
        const std::vector<Text> texts = texts_in(strings, alphabet);
        without_gil([&] { classify::add_texts(raw, alphabet, texts); });
      });
  module.def("add_made_up", [](RawCorpus& raw, const Array<FeatureKey>& keys, std::size_t length) {
    without_gil([&] { classify::add_made_up(raw, span_of(keys), length); });
  });
  py::class_<TrainingTexts>(module, "TrainingTexts")
      .def(py::init([](RawCorpus& raw) {
        return without_gil([&] { return std::make_unique<TrainingTexts>(raw); });
      }))
      .def_readonly("corpus", &TrainingTexts::corpus)
      .def("digests",
           [](const TrainingTexts& texts) {
             return array_of(without_gil([&] { return texts.digests(python_pool()); }));
           })
      .def("census", [](const TrainingTexts& texts, const Array<std::uint8_t>& counted,
                        const Array<std::uint8_t>& precious, std::uint32_t fewest) {
        const auto found = without_gil([&] {
          return classify::Census(texts, span_of(counted), span_of(precious), fewest,
                                  python_pool());
        });
        return py::make_tuple(found.texts, array_of(found.keys), array_of(found.counts),
                              array_of(found.are_precious));
      });
}

void bind_method(py::module_& module) {
  using classify::Classifier;
  py::class_<Classifier, Method>(module, "Classifier")
      .def(py::init([](const Settings& settings, const TrainingTexts& texts,
                       const Features& features, const py::tuple& answers,
                       std::vector<float> offsets, std::size_t vector_size,
                       const Array<float>& paces, const Array<float>& shares) {
             const classify::Answers given{lasting<WordId>(answers[0]),
                                           lasting<std::int64_t>(answers[1]),
                                           lasting<float>(answers[2])};
             classify::Design design{
                 std::move(offsets), vector_size, {paces.data(), paces.data() + paces.size()}};
             return without_gil([&] {
               return std::make_unique<Classifier>(settings, texts, features, span_of(shares),
                                                   given, std::move(design));
             });
           }),
           py::keep_alive<1, 3>(), py::keep_alive<1, 4>(), py::keep_alive<1, 5>())
      .def_property_readonly("shapes", [](const Classifier& method) { return method.plan.shapes; })
      .def("scores",
           [](const Classifier& method, ArrayTrainer& arrays, const Array<std::int64_t>& numbers) {
             py::array_t<float> scores({span_of(numbers).size(), method.design.offsets.size()});
             const MatrixView view = rows_view(scores);
             without_gil([&] {
               method.score(arrays.trainer.model().tables(), span_of(numbers), view, python_pool());
             });
             return scores;
           });
}

/// Learning characters changes the alphabet, which the predictor only reads.
struct TextPredictor {
  Alphabet& alphabet;
  std::unique_ptr<classify::CalibratedLabeller> predictor;
};

void bind_predictor(py::module_& module) {
  module.attr("KNEE") = classify::Calibration::kKnee;
  py::class_<TextPredictor>(module, "TextPredictor")
      .def(py::init([](Alphabet& alphabet, const Features& features, const py::array& rows,
                       const py::array& vectors, const Array<float>& offsets, bool is_exclusive,
                       std::array<float, 4> curve, std::vector<float> shares) {
             classify::Calibration calibration{is_exclusive, curve, std::move(shares)};
             return TextPredictor{alphabet, std::make_unique<classify::CalibratedLabeller>(
                                                alphabet, features, rows_view(rows),
                                                rows_view(vectors), span_of(offsets), calibration)};
           }),
           py::keep_alive<1, 2>(), py::keep_alive<1, 3>(), py::keep_alive<1, 4>(),
           py::keep_alive<1, 5>())
      .def("probabilities",
           [](const TextPredictor& own, const py::tuple& strings, int threads) {
             const std::vector<Text> texts = texts_in(strings, own.alphabet);
             py::array_t<float> found({texts.size(), own.predictor->labels()});
             const MatrixView view = rows_view(found);
             without_gil([&] { own.predictor->probabilities(texts, view, python_pool(threads)); });
             return found;
           })
      .def("pushes", [](const TextPredictor& own, const py::str& string, std::size_t label) {
        const Text text = texts_in(py::make_tuple(string), own.alphabet)[0];
        py::list found;
        for (const auto& push : without_gil([&] { return own.predictor->pushes(text, label); }))
          found.append(py::make_tuple(push.start, push.end, push.word, push.amount));
        return found;
      });
}

}  // namespace

void bind_classifier(py::module_& module) {
  bind_texts(module);
  py::class_<Features>(module, "Features")
      .def(py::init([](const Array<FeatureKey>& keys, const Array<std::uint8_t>& rarities,
                       const Array<FeatureKey>& meaning_keys, const py::array& meanings) {
             return std::make_unique<Features>(span_of(keys), span_of(rarities),
                                               span_of(meaning_keys), rows_view(meanings));
           }),
           py::keep_alive<1, 5>());
  bind_method(module);
  bind_predictor(module);
}

}  // namespace zipfvec
