#include <charconv>

#include "bindings/cells.h"
#include "corpus/sessions.h"

namespace zipfvec {
namespace {

/// Numbers ids in the order that they come. An integer goes by its digits, so 7 and "7" are one.
class Numbering {
 public:
  [[nodiscard]] std::size_t size() const { return index_.size(); }

  Array<WordId> add_cells(const Cells& cells) {
    return add(cells.size(),
               [&](std::size_t at) { return WordKey::within(cells[at], cells.bytes()); });
  }

  Array<WordId> add_integers(const Array<std::int64_t>& integers) {
    const std::span<const std::int64_t> values = span_of(integers);
    std::array<std::array<char, 24>, 256> digits{};  // For more than a batch, and padded.
    const auto spelt = [&](std::size_t at) {
      auto& room = digits[at % digits.size()];
      char* const end = std::to_chars(room.data(), room.data() + room.size(), values[at]).ptr;
      return WordKey::padded({room.data(), end});
    };
    std::uint64_t most = 0;
    for (const std::int64_t value : values)
      most = std::max(most, static_cast<std::uint64_t>(value));
    if (most >= kSmallIntegers) return add(values.size(), spelt);
    if (most >= of_small_.size()) of_small_.resize(most + 1, kNoWord);
    Array<WordId> numbers(integers.size());
    WordId* next = numbers.mutable_data();
    for (std::size_t at = 0; at < values.size(); ++at) {
      WordId& number = of_small_[static_cast<std::size_t>(values[at])];
      if (number == kNoWord) number = index_.intern(spelt(at));
      *next++ = number;
    }
    return numbers;
  }

  /// The offsets and bytes of the ids, as Arrow holds them.
  [[nodiscard]] py::tuple distinct() const {
    return py::make_tuple(array_of(index_.ends()), py::bytes(index_.text()));
  }

 private:
  static constexpr std::uint64_t kSmallIntegers = 1 << 22;

  template <class KeyAt>
  Array<WordId> add(std::size_t count, KeyAt key_at) {
    Array<WordId> numbers(static_cast<py::ssize_t>(count));
    WordId* next = numbers.mutable_data();
    index_.in_batches(count, key_at, [&](const WordKey& key) { *next++ = index_.intern(key); });
    return numbers;
  }

  WordIndex index_;
  std::vector<WordId> of_small_;
};

py::tuple sessions(const Array<WordId>& items, const Array<WordId>& groups, std::size_t count,
                   const Array<double>& times, const Array<double>& remainders, double pause) {
  const std::size_t size = span_of(items).size() + count;
  Array<WordId> ids(static_cast<py::ssize_t>(size));
  const std::span room(ids.mutable_data(), size);
  const Events events{span_of(items), span_of(groups), span_of(times), span_of(remainders)};
  return py::make_tuple(ids, without_gil([&] { return order_sessions(events, pause, room); }));
}

}  // namespace

void bind_events(py::module_& module) {
  py::class_<Cells>(module, "Cells").def(py::init<const py::buffer&, Array<std::int64_t>>());
  py::class_<Numbering>(module, "Numbering")
      .def(py::init<>())
      .def("__len__", &Numbering::size)
      .def("add", &Numbering::add_cells)
      .def("add", &Numbering::add_integers)
      .def("distinct", &Numbering::distinct);
  module.def("order_sessions", sessions);
}

}  // namespace zipfvec
