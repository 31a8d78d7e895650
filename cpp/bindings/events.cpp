#include "bindings/cells.h"
#include "corpus/sessions.h"

namespace zipfvec {
namespace {

Array<WordId> number_cells(WordIndex& index, const Cells& cells) {
  Array<WordId> numbers(static_cast<py::ssize_t>(cells.size()));
  WordId* next = numbers.mutable_data();
  index.in_batches(
      cells.size(), [&](std::size_t at) { return WordKey::within(cells[at], cells.bytes()); },
      [&](const WordKey& key) { *next++ = index.intern(key); });
  return numbers;
}

py::tuple distinct_cells(const WordIndex& index) {
  return py::make_tuple(array_of(index.ends()), py::bytes(index.text()));
}

Array<WordId> sessions(const Array<WordId>& items, const Array<WordId>& groups, std::size_t count,
                       const Array<double>& times, const Array<double>& remainders) {
  const std::size_t size = span_of(items).size() + count;
  Array<WordId> ids(static_cast<py::ssize_t>(size));
  const std::span room(ids.mutable_data(), size);
  const Events events{span_of(items), span_of(groups), span_of(times), span_of(remainders)};
  without_gil([&] { order_sessions(events, room); });
  return ids;
}

}  // namespace

void bind_events(py::module_& module) {
  py::class_<Cells>(module, "Cells").def(py::init<const py::buffer&, Array<std::int64_t>>());
  py::class_<WordIndex>(module, "Numbering")
      .def(py::init<>())
      .def("__len__", &WordIndex::size)
      .def("add", number_cells)
      .def("distinct", distinct_cells);
  module.def("order_sessions", sessions);
}

}  // namespace zipfvec
