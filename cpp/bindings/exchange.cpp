#include "sharing/exchange.h"

#include "base/error.h"
#include "base/os/machine.h"
#include "bindings/array_trainer.h"

namespace zipfvec {
namespace {

ThreadPool pool_of(const Plan& plan) { return python_pool(plan.settings.thread_count()); }

/// Good until `owner` next writes that message.
py::array view_of(std::span<const Cell> cells, py::handle owner) {
  return py::array_t<Cell>(std::ssize(cells), cells.data(), owner);
}

}  // namespace

void bind_exchange(py::module_& module) {
  py::class_<Replica>(module, "Replica")
      .def(py::init([](ArrayTrainer& arrays, bool has_long_rounds) {
             const Plan& plan = arrays.trainer.plan();
             WorkingModel& model = arrays.trainer.model();
             if (model.is_partial()) throw Error("ranks must hold every row");
             return without_gil([&] {
               return std::make_unique<Replica>(plan, model.tables(), pool_of(plan),
                                                has_long_rounds);
             });
           }),
           py::keep_alive<1, 2>());
  module.def("cpu_quota", [] { return read_quota().cores; });
  py::class_<Exchange>(module, "Exchange")
      .def(py::init(
               [](const Replica& replica, std::size_t rank, std::size_t ranks, std::size_t rounds) {
                 return std::make_unique<Exchange>(replica, rank, ranks, rounds,
                                                   pool_of(replica.plan()));
               }),
           py::keep_alive<1, 2>())
      .def("pack",
           [](const py::object& self, double effort, double rate, bool is_last) {
             auto& exchange = self.cast<Exchange&>();
             const auto sizes = without_gil([&] { return exchange.pack(effort, rate, is_last); });
             return py::make_tuple(view_of(exchange.message(), self), array_of(sizes));
           })
      .def("combine",
           [](const py::object& self, const Array<Cell>& received) {
             auto& exchange = self.cast<Exchange&>();
             without_gil([&] { exchange.combine(span_of(received)); });
             return view_of(exchange.result(), self);
           })
      .def("apply", [](Exchange& exchange, const Array<Cell>& results, double effort) {
        without_gil([&] { exchange.apply(span_of(results), effort); });
      });
}

}  // namespace zipfvec
