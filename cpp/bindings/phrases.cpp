#include "bindings/convert.h"
#include "corpus/phrase_counts.h"

namespace zipfvec {
namespace {

PhraseSet select(const PhraseCounts& counts, const py::object& scoring, double threshold,
                 std::uint64_t min_count) {
  if (py::isinstance<py::str>(scoring)) {
    const PhraseScore score = phrase_score(scoring.cast<std::string>());
    const Released released;
    return counts.select(score, threshold, min_count, min_count);
  }
  return counts.select(
      [&](const Evidence& seen) {
        const auto whole = [](double count) { return static_cast<std::uint64_t>(count); };
        return scoring("worda_count"_a = whole(seen.first_count),
                       "wordb_count"_a = whole(seen.last_count),
                       "bigram_count"_a = whole(seen.phrase_count),
                       "len_vocab"_a = whole(seen.entries), "min_count"_a = whole(seen.min_count),
                       "corpus_word_count"_a = whole(seen.tokens))
            .cast<double>();
      },
      threshold, min_count, 1);
}

/// The sentence with each phrase replaced by `names[id]`, and any other token by `plain` if given.
py::list join(const PhraseSet& phrases, py::handle sentence, const py::list& names,
              const std::optional<py::function>& plain) {
  const py::tuple tokens(token_sequence(sentence));
  std::deque<std::string> storage;
  py::list joined;
  std::size_t done = 0;
  const auto token = [&](std::size_t at) { return py::handle(PyTuple_GET_ITEM(tokens.ptr(), at)); };
  const auto copy_until = [&](std::size_t end) {
    for (; done < end; ++done)
      plain ? joined.append((*plain)(token(done))) : joined.append(token(done));
  };
  phrases.find(
      tokens.size(), [&](std::size_t at) { return key_bytes(token(at), storage); },
      [&](std::size_t begin, std::size_t end, WordId id) {
        copy_until(begin);
        joined.append(names[id]);
        done = end;
      });
  copy_until(tokens.size());
  return joined;
}

}  // namespace

void bind_phrases(py::module_& module) {
  py::class_<PhraseSet>(module, "PhraseSet")
      .def(py::init<const std::vector<std::string>&>())
      .def("add", &PhraseSet::add)
      .def("join", join)
      .def("items", [](const PhraseSet& phrases) {
        py::list items;
        for (std::size_t id = 0; id < phrases.size(); ++id)
          items.append(py::make_tuple(text_object(phrases.phrase(id)), phrases.score(id)));
        return items;
      });

  py::class_<PhraseCounts>(module, "PhraseCounts")
      .def(py::init<std::vector<std::string>, std::string>())
      .def_property_readonly("words", &PhraseCounts::words)
      .def_property_readonly("tokens", &PhraseCounts::tokens)
      .def("add", &PhraseCounts::add_or_keep, WithoutGil())
      .def("select", select)
      .def("pairs",
           [](const PhraseCounts& counts) {
             std::vector<std::uint64_t> rows;
             counts.visit_pairs([&](const Pair& pair) {
               rows.insert(rows.end(), {pair.left, pair.right, pair.count});
             });
             return array_of(rows).reshape({-1, 3});
           })
      .def("restore", [](PhraseCounts& counts, const WordCounts& words,
                         const Array<std::uint64_t>& rows, std::uint64_t tokens) {
        std::vector<Pair> pairs;
        for (auto rest = span_of(rows); rest.size() >= 3; rest = rest.subspan(3)) {
          pairs.push_back({static_cast<WordId>(rest[0]), static_cast<WordId>(rest[1]), rest[2]});
        }
        counts.restore(words, pairs, tokens);
      });
}

}  // namespace zipfvec
