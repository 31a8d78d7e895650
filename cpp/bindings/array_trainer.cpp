#include "bindings/array_trainer.h"

#include "base/error.h"

namespace zipfvec {

std::unique_lock<std::mutex> ArrayTrainer::locked() {
  return without_gil([&] { return std::unique_lock(mutex_); });
}

void ArrayTrainer::load(const py::sequence& tables, const Corpus& corpus, const Pass& pass) {
  const auto lock = locked();
  has_news_ = false;
  std::vector<TableSource> sources(arrays_.size());
  for (std::size_t table = 0; table < arrays_.size(); ++table) {
    const py::object given = tables[table];
    if (py::isinstance<TableShape>(given)) {
      sources[table] = given.cast<TableShape>();
      arrays_[table].reset();
    } else if (!given.is_none()) {
      const auto array = given.cast<py::array>();
      if (!array.writeable()) throw Error("the rows are read-only");
      sources[table] = rows_view(array);
      arrays_[table] = array;
    }
  }
  without_gil([&] { trainer.load(sources, corpus, pass); });
  has_news_ = true;
}

void ArrayTrainer::store_table(std::size_t table, bool frees) {
  const TableShape& shape = trainer.plan().shapes[table];
  const py::array array =
      arrays_[table] ? *arrays_[table] : py::array_t<float>({shape.rows, shape.columns});
  const MatrixView floats = rows_view(array);
  const int threads = trainer.plan().settings.thread_count();
  without_gil([&] { trainer.model().store(table, floats, threads, frees); });
  arrays_[table] = array;
}

void ArrayTrainer::store(bool is_last) {
  const auto lock = locked();
  for (std::size_t table = 0; table < arrays_.size(); ++table) {
    if (arrays_[table] ? has_news_ : is_last) store_table(table, is_last);
  }
  has_news_ = false;
}

py::array ArrayTrainer::array(std::size_t table) {
  const auto lock = locked();
  if (!arrays_.at(table)) store_table(table, false);
  return *arrays_[table];
}

}  // namespace zipfvec
