#include "sharing/exchange.h"

#include "base/error.h"
#include "base/os/machine.h"
#include "bindings/convert.h"
#include "train/trainer.h"

namespace zipfvec {
namespace {

ThreadPool pool_of(const Plan& plan) { return python_pool(plan.settings.thread_count()); }

/// Good until `owner` next writes that message.
py::array view_of(std::span<const Cell> cells, py::handle owner) {
  return py::array_t<Cell>(std::ssize(cells), cells.data(), owner);
}

void bind_replica(py::module_& module) {
  py::class_<Replica>(module, "Replica")
      .def(py::init([](const Trainer& trainer) {
             return without_gil([&] {
               return std::make_unique<Replica>(trainer.plan(), trainer.model(),
                                                pool_of(trainer.plan()));
             });
           }),
           py::keep_alive<1, 2>())
      .def("changed",
           [](const Replica& replica, std::size_t table, std::size_t first, std::size_t last) {
             return array_of(replica.changed(table, first, last));
           })
      .def("pack",
           [](const Replica& replica, std::size_t table, const Array<WordId>& ids) {
             py::array_t<float> changes({span_of(ids).size(), replica.columns(table)});
             replica.pack(table, span_of(ids), changes.mutable_data());
             return changes;
           })
      .def("apply",
           [](Replica& replica, std::size_t table, const Array<WordId>& ids,
              const Array<float>& sums, const Array<std::uint32_t>& workers, double effort) {
             if (workers.size() != ids.size() ||
                 span_of(sums).size() != span_of(ids).size() * replica.columns(table))
               throw Error("the changes do not match the rows");
             replica.apply(table, span_of(ids), sums.data(), span_of(workers), effort);
           });
}

}  // namespace

void bind_exchange(py::module_& module) {
  bind_replica(module);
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
