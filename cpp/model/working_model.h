#pragma once

#include <deque>
#include <mutex>
#include <optional>
#include <vector>

#include "model/tables.h"

namespace zipfvec {

/// For the first few tables: nothing, or non-zero for each row that must not change.
using FrozenRows = std::vector<std::vector<std::uint8_t>>;

/// A model's tables in the layout that the kernels need. Users' tables are packed, so their rows
/// are loaded before a pass and stored after it.
class WorkingModel {
 public:
  /// One that `is_partial` holds only the chosen rows, so that a short pass costs what its text
  /// costs.
  explicit WorkingModel(std::span<const TableShape> shapes, FrozenRows frozen = {},
                        bool is_partial = false);

  [[nodiscard]] const Model& tables() const { return tables_; }
  [[nodiscard]] bool is_partial() const { return is_partial_; }

  /// As in Table.
  [[nodiscard]] float unit() const { return tables_[0].unit; }
  /// Converts the rows that are held. Views of the tables must then be taken anew.
  void set_unit(float unit, int threads);
  /// Says that a table's rows need no converting, since others will be loaded.
  void forget(std::size_t table) { storage_[table].is_filled = false; }

  void choose_none();
  void choose(std::size_t table, std::span<const WordId> ids);

  void require_fit(std::size_t table, MatrixView floats) const;
  void start(std::size_t table, const TableShape& shape, int threads);
  void load(std::size_t table, MatrixView floats, int threads);
  /// With `frees`, the working rows are given back as they are stored, so the two are never held
  /// whole at once. They must then be loaded again. A row that training has not moved keeps
  /// the floats that it was loaded or started with.
  void store(std::size_t table, MatrixView floats, int threads, bool frees = false);

  /// The rows that are held, which in a partial model are in no order.
  [[nodiscard]] Table held_rows(std::size_t table) const;

 private:
  struct Storage {
    Matrix rows;
    bool keeps_floats;
    /// In a partial model: each id's place in `rows`, or 0, which is a spare one.
    std::vector<std::uint32_t> slots = {};
    std::vector<WordId> chosen = {};
    bool is_filled = false;
    std::optional<TableShape> start = {};  ///< Unless it was loaded.
    float rounding = 0;                    ///< The coarsest unit since it was filled.
  };

  [[nodiscard]] std::size_t held(std::size_t table) const;
  /// Calls `task(id, scratch)` for the held rows from `begin` up to `end`. The scratch
  /// is two padded rows of floats.
  template <class Task>
  void for_rows(std::size_t table, std::size_t begin, std::size_t end, int threads,
                const Task& task) const;
  /// The same for all of them, in order. With `frees`, their memory is given back along the way.
  template <class Task>
  void drain_rows(std::size_t table, bool frees, int threads, const Task& task);

  bool is_partial_;
  FrozenRows frozen_;
  std::deque<Storage> storage_;
  Model tables_;
  std::mutex converting_;  // Another thread may store rows during a pass.
};

}  // namespace zipfvec
