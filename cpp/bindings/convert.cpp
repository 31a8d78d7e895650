#include "bindings/convert.h"

#include "base/error.h"
#include "base/text.h"

namespace zipfvec {
namespace {

template <class Object = py::object>
Object checked(PyObject* object) {
  if (object == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<Object>(object);
}

std::string brief(py::handle object) {
  return quote(py::str(object).attr("encode")("utf-8", "backslashreplace").cast<std::string>());
}

std::string decimal(py::handle key) {
  const py::object integer = checked(PyNumber_Index(key.ptr()));
  int overflow = 0;
  const long long value = PyLong_AsLongLongAndOverflow(integer.ptr(), &overflow);
  return overflow == 0 ? std::to_string(value) : py::str(integer).cast<std::string>();
}

}  // namespace

std::string_view key_bytes(py::handle key, std::deque<std::string>& storage) {
  if (PyUnicode_Check(key.ptr())) {
    Py_ssize_t size = 0;
    if (const char* const utf8 = PyUnicode_AsUTF8AndSize(key.ptr(), &size))
      return {utf8, static_cast<std::size_t>(size)};
    PyErr_Clear();
    return storage.emplace_back(
        checked<py::bytes>(PyUnicode_AsEncodedString(key.ptr(), "utf-8", "surrogateescape")));
  }
  if (PyIndex_Check(key.ptr()) != 0 && !PyBool_Check(key.ptr()))
    return storage.emplace_back(kIntegerMark).append(decimal(key));
  throw py::type_error(
      concat("a token must be a str or an int, not ", Py_TYPE(key.ptr())->tp_name, " ", brief(key),
             ": drop missing values, and convert others with str(token) or token.decode()"));
}

std::string_view bytes_of(const py::buffer_info& buffer) {
  return {static_cast<const char*>(buffer.ptr),
          static_cast<std::size_t>(buffer.size * buffer.itemsize)};
}

py::bytes utf8_copy(py::handle text) {
  return checked<py::bytes>(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "replace"));
}

py::str text_object(std::string_view bytes) {
  return checked<py::str>(
      PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "surrogateescape"));
}

py::object key_object(std::string_view bytes) {
  if (bytes.starts_with(kIntegerMark)) {
    const std::string digits(bytes.substr(kIntegerMark.size()));
    if (PyObject* const integer = PyLong_FromString(digits.c_str(), nullptr, 10))
      return checked(integer);
    PyErr_Clear();
  }
  return text_object(bytes);
}

classify::Text text_of(py::handle string, classify::Lines lines) {
  if (!PyUnicode_Check(string.ptr()))
    throw py::type_error(concat("a text must be a string, not ", Py_TYPE(string.ptr())->tp_name));
  const auto length = static_cast<std::size_t>(PyUnicode_GetLength(string.ptr()));
  return {PyUnicode_DATA(string.ptr()), length, static_cast<int>(PyUnicode_KIND(string.ptr())),
          lines};
}

std::vector<classify::Text> texts_of(const py::tuple& strings, classify::Lines lines) {
  std::vector<classify::Text> texts;
  texts.reserve(strings.size());
  for (const py::handle string : strings) texts.push_back(text_of(string, lines));
  return texts;
}

py::object token_sequence(py::handle sentence) {
  if (PyList_Check(sentence.ptr()) || PyTuple_Check(sentence.ptr()))
    return py::reinterpret_borrow<py::object>(sentence);
  if (PyUnicode_Check(sentence.ptr()) || PyBytes_Check(sentence.ptr())) {
    throw py::type_error(
        concat("a sentence must be a list of tokens, not the string ", brief(sentence),
               ": pass [text.split() for text in texts], or corpus_file= for paths"));
  }
  if (PyType_HasFeature(Py_TYPE(sentence.ptr()), Py_TPFLAGS_MAPPING) != 0) {
    throw py::type_error(concat("a sentence must be a list of tokens, not the record ",
                                brief(sentence),
                                ": pass one field's tokens, or list(record) for its keys"));
  }
  if (!py::isinstance<py::iterable>(sentence)) {
    throw py::type_error(concat("a sentence must be a list of tokens, not ", brief(sentence),
                                ": drop missing rows, as with dropna()"));
  }
  return py::list(py::hasattr(sentence, "tolist") ? sentence.attr("tolist")()
                                                  : py::reinterpret_borrow<py::object>(sentence));
}

MatrixView rows_view(const py::array& array) {
  if (array.ndim() != 2 || !py::isinstance<py::array_t<float>>(array) ||
      (array.size() > 0 &&
       (array.strides(0) < 0 || (array.shape(1) > 1 && array.strides(1) != sizeof(float))))) {
    throw py::type_error("expected a float32 matrix with contiguous rows");
  }
  return {const_cast<float*>(static_cast<const float*>(array.data())),
          static_cast<std::size_t>(array.shape(0)), static_cast<std::size_t>(array.shape(1)),
          static_cast<std::size_t>(array.strides(0)) / sizeof(float)};
}

}  // namespace zipfvec
