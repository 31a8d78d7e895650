#include "base/error.h"
#include "base/os/machine.h"
#include "bindings/convert.h"
#include "kernels/dispatch.h"

namespace zipfvec {
namespace {

// Messages may quote bytes that are not UTF-8.
py::object message_of(const std::exception& error) {
  return py::bytes(error.what()).attr("decode")("utf-8", "backslashreplace");
}

void raise_own(const char* kind, const Error& error) {
  PyErr_SetObject(py::module_::import("zipfvec._errors").attr(kind).ptr(), message_of(error).ptr());
}

void translate(std::exception_ptr thrown) {  // NOLINT(performance-unnecessary-value-param)
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const MemoryError& error) {
    PyErr_SetObject(PyExc_MemoryError, message_of(error).ptr());
  } catch (const std::bad_alloc&) {
    PyErr_SetString(PyExc_MemoryError, "out of memory");
  } catch (const CutShortError& error) {
    raise_own("CutShortError", error);
  } catch (const NothingToTrainError& error) {
    raise_own("NothingToTrainError", error);
  } catch (const Error& error) {
    PyErr_SetObject(PyExc_ValueError, message_of(error).ptr());
  } catch (const std::system_error& error) {
    PyErr_SetObject(PyExc_OSError, py::make_tuple(error.code().value(), message_of(error)).ptr());
  }
}

}  // namespace
}  // namespace zipfvec

PYBIND11_MODULE(_core, module) {
  using namespace zipfvec;
  py::register_local_exception_translator(translate);
  py::register_local_exception<DivergenceError>(module, "DivergenceError", PyExc_ValueError);
  module.attr("__version__") = ZIPFVEC_VERSION;
  module.def("require_memory", require_memory);
  module.def("kernel", [] { return chosen_kernels().name; });
  module.def("kernels", [] {
    std::vector<std::string> names;
    for (const Kernels* kernels : available_kernels()) names.emplace_back(kernels->name);
    return names;
  });
  bind_corpus(module);
  bind_events(module);
  bind_files(module);
  bind_noise(module);
  bind_phrases(module);
  bind_search(module);
  bind_ranking(module);
  bind_settings(module);
  bind_subwords(module);
  bind_training(module);
  bind_exchange(module);
  bind_nnlm(module);
  bind_graph(module);
  bind_classifier(module);
  bind_fasttext(module);
  bind_fasttext_answers(module);
}
