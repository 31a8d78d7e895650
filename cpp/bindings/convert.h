#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include <deque>

#include "base/matrix.h"
#include "bindings/interpreter.h"
#include "classify/alphabet.h"
#include "corpus/vocabulary.h"
#include "model/tables.h"

namespace zipfvec {

namespace py = pybind11;
using namespace py::literals;

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

template <class T>
std::span<const T> span_of(const Array<T>& array) {
  return {array.data(), static_cast<std::size_t>(array.size())};
}

template <class Range>
auto array_of(const Range& values) {
  return py::array_t<typename Range::value_type>(static_cast<py::ssize_t>(values.size()),
                                                 values.data());
}

/// A key's bytes: UTF-8 with surrogateescape for a string, or a marked decimal for an integer.
/// The view lasts as long as `key` and `storage` do.
std::string_view key_bytes(py::handle key, std::deque<std::string>& storage);
py::object key_object(std::string_view bytes);
py::str text_object(std::string_view bytes);
std::string_view bytes_of(const py::buffer_info& buffer);
/// A string's UTF-8. Python's own conversion would be kept for as long as the string lives.
py::bytes utf8_copy(py::handle text);

/// Keys as bytes.
class Spelt {
 public:
  explicit Spelt(const py::sequence& keys) : keys_(keys) {
    for (const py::handle key : keys_) words.push_back(key_bytes(key, storage_));
  }

  std::vector<std::string_view> words;

 private:
  py::tuple keys_;
  std::deque<std::string> storage_;
};

/// A view of a string, which must outlive it.
classify::Text text_of(py::handle string, classify::Lines lines = {});
std::vector<classify::Text> texts_of(const py::tuple& strings, classify::Lines lines = {});

/// A sentence's tokens as a list or tuple. A string is refused with the fix.
py::object token_sequence(py::handle sentence);

/// Any float32 array whose rows are contiguous.
MatrixView rows_view(const py::array& array);

void bind_classifier(py::module_& module);
void bind_corpus(py::module_& module);
void bind_events(py::module_& module);
void bind_exchange(py::module_& module);
void bind_fasttext(py::module_& module);
void bind_fasttext_answers(py::module_& module);
void bind_files(py::module_& module);
void bind_graph(py::module_& module);
void bind_nnlm(py::module_& module);
void bind_noise(py::module_& module);
void bind_phrases(py::module_& module);
void bind_ranking(py::module_& module);
void bind_search(py::module_& module);
void bind_settings(py::module_& module);
void bind_subwords(py::module_& module);
void bind_training(py::module_& module);

}  // namespace zipfvec
