#include "base/error.h"
#include "base/os/atomic_file.h"
#include "bindings/convert.h"
#include "io/signature.h"
#include "io/vector_reader.h"
#include "io/vector_writer.h"

namespace zipfvec {
namespace {

using Path = std::filesystem::path;

py::tuple read_table(const py::function& read, const Path& name, bool binary, bool has_header,
                     bool as_doubles, std::optional<std::size_t> limit) {
  const VectorLayout layout{binary, has_header, limit.value_or(VectorLayout{}.limit), as_doubles};
  const VectorTable table =
      without_gil([&] { return read_vectors(python_tap(read), name, layout, python_pool()); });
  py::list keys(table.keys.size());
  for (std::size_t row = 0; row < table.keys.size(); ++row)
    keys[row] = text_object(table.keys[row]);
  const py::capsule owner(new Pages(table.values),
                          [](void* held) { delete static_cast<Pages*>(held); });
  const py::array values(py::dtype(layout.gives_doubles() ? "d" : "f"),
                         {table.keys.size(), table.columns}, table.values.as<char>(), owner);
  return py::make_tuple(keys, values, table.first_blank_line, table.lost_padding);
}

void write_rows(const std::vector<std::string>& keys, const py::array& vectors, bool binary,
                const py::function& write) {
  const MatrixView rows = rows_view(vectors);
  if (rows.rows != keys.size())
    throw Error("there are ", keys.size(), " keys for ", rows.rows, " vectors");
  const Released released;
  write_vector_rows([&](std::size_t row) { return std::string_view(keys[row]); }, rows,
                    binary ? VectorFormat::binary : VectorFormat::exact_text, python_pool(),
                    python_sink(write));
}

py::tuple pack_keys(const py::iterable& keys) {
  std::vector<std::uint8_t> bytes;
  std::vector<std::uint64_t> ends;
  std::deque<std::string> storage;
  for (const py::handle key : keys) {
    const std::string_view text = key_bytes(key, storage);
    bytes.insert(bytes.end(), text.begin(), text.end());
    ends.push_back(bytes.size());
    storage.clear();
  }
  return py::make_tuple(array_of(bytes), array_of(ends));
}

py::list unpack_keys(const Array<std::uint8_t>& bytes, const Array<std::uint64_t>& ends) {
  const std::string_view text = bytes_of(bytes.request());
  py::list keys;
  std::uint64_t begin = 0;
  for (const std::uint64_t end : span_of(ends)) {
    if (end < begin || end > text.size()) throw Error("its keys overlap or overrun");
    keys.append(key_object(text.substr(begin, end - begin)));
    begin = end;
  }
  return keys;
}

}  // namespace

void bind_files(py::module_& module) {
  py::class_<AtomicFile>(module, "AtomicFile")
      .def(py::init<const Path&>())
      .def("write",
           [](AtomicFile& file, const py::buffer& data) {
             const py::buffer_info buffer = data.request();
             const Released released;
             file.write(bytes_of(buffer));
           })
      .def("discard", &AtomicFile::discard);
  module.def(
      "commit_together",
      [](const std::vector<AtomicFile*>& files) { AtomicFile::commit_together(files); },
      WithoutGil());
  module.def("require_text",
             [](const py::bytes& head, const Path& name) { require_text(head, name); });
  module.def("refuse_known_format",
             [](const py::bytes& head, const Path& name) { refuse_known_format(head, name); });
  module.def("read_vectors", read_table);
  module.def("write_rows", write_rows);
  module.def("pack_keys", pack_keys);
  module.def("unpack_keys", unpack_keys);
}

}  // namespace zipfvec
