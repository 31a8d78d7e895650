#pragma once

#include <deque>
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

  void choose_none();
  void choose(std::size_t table, std::span<const WordId> ids);

  void start(std::size_t table, const TableShape& shape, int threads);
  void load(std::size_t table, MatrixView floats, int threads);
  /// With `frees`, the working rows are given back as they are stored, so the two are never held
  /// whole at once. They must then be loaded again.
  void store(std::size_t table, MatrixView floats, int threads, bool frees = false);

  [[nodiscard]] bool is_finite(int threads) const;

 private:
  struct Storage {
    Matrix rows;
    /// In a partial model: each id's place in `rows`, or 0, which is a spare one.
    std::vector<std::uint32_t> slots = {};
    std::vector<WordId> chosen = {};
  };

  [[nodiscard]] std::size_t held(std::size_t table) const;
  /// Calls `task(id, working row)` for the held rows from `begin` up to `end`.
  template <class Task>
  void for_rows(std::size_t table, std::size_t begin, std::size_t end, int threads,
                const Task& task) const;
  void require_fit(std::size_t table, MatrixView floats) const;

  bool is_partial_;
  FrozenRows frozen_;
  std::deque<Storage> storage_;
  Model tables_;
};

}  // namespace zipfvec
