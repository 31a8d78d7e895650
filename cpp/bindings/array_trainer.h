#pragma once

#include <mutex>

#include "bindings/convert.h"
#include "train/trainer.h"

namespace zipfvec {

/// A Trainer whose tables come from NumPy arrays and go back to them. A table that starts here has
/// no array until one is asked for, so a new model is never in memory twice.
class ArrayTrainer {
 public:
  ArrayTrainer(const Method& method, FrozenRows frozen, bool is_partial)
      : trainer(method, std::move(frozen), is_partial), arrays_(method.plan.shapes.size()) {}

  /// Readies a pass. Each table is an array, a TableShape to start by, or None to go on with.
  void load(const py::sequence& tables, const Corpus& corpus, const Pass& pass);
  /// Writes the working rows to the tables that have arrays. The last call gives all an array.
  void store(bool is_last);
  /// May be called while another thread trains.
  py::array array(std::size_t table);

  Trainer trainer;

 private:
  [[nodiscard]] std::unique_lock<std::mutex> locked();
  void store_table(std::size_t table, bool frees);

  std::mutex mutex_;
  std::vector<std::optional<py::array>> arrays_;
  bool has_news_ = false;  // Whether the working rows may differ from the arrays.
};

}  // namespace zipfvec
