#pragma once

#include <functional>
#include <memory>
#include <span>

#include "base/rows.h"
#include "model/plan.h"
#include "train/pass.h"
#include "train/pieces.h"

namespace zipfvec {

/// Takes rows of a table that a learner is going to touch.
using Claim = std::function<void(std::size_t table, std::span<const WordId> rows)>;

/// One thread's gradient descent, a piece of the corpus at a time. Its result depends only on the
/// piece, the rates and the rows' values.
class Learner {
 public:
  Learner() = default;
  Learner(const Learner&) = delete;
  Learner& operator=(const Learner&) = delete;
  virtual ~Learner() = default;

  virtual void load(const Pieces& pieces, std::uint64_t piece, Rates rates) = 0;
  /// Names every row that the loaded piece will touch, and perhaps a few more.
  virtual void claim(const Claim& claim) const = 0;
  /// Starts on the loaded piece. `rows` has an entry for each table.
  virtual void begin(std::span<Rows* const> rows, const PoolThread& thread) = 0;
  /// Takes a step or a few, at the rate that falls on them. False once the piece is done.
  virtual bool advance() = 0;
  /// Of the piece that is done.
  [[nodiscard]] virtual Tally tally() const = 0;
};

/// Mean losses of an example.
struct LossBounds {
  double untrained;  ///< At most that of weights which have learnt nothing.
  double runaway;    ///< One that only weights which have run away can give.
};

/// What sets one kind of model's training apart from another's.
class Method {
 public:
  explicit Method(Plan made) : plan(std::move(made)) {}
  Method(const Method&) = delete;
  Method& operator=(const Method&) = delete;
  virtual ~Method() = default;

  [[nodiscard]] virtual Cut cut(const Corpus& corpus, std::size_t workers) const = 0;
  /// Whether its learners reach rows through kernels alone, which lets those have 16 bits.
  [[nodiscard]] virtual bool can_use_int16() const { return false; }
  [[nodiscard]] virtual LossBounds loss_bounds() const = 0;
  [[nodiscard]] virtual std::unique_ptr<Learner> learner(const Model& model) const = 0;

  const Plan plan;
};

}  // namespace zipfvec
