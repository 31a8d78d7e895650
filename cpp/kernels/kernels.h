#pragma once

#include <cstddef>
#include <cstdint>

// Plain data only. This header is compiled for every instruction set, and the linker may hand any
// copy of an inline function to baseline code.

namespace zipfvec {

inline constexpr int kMaxExamples = 16;
inline constexpr int kMaxShared = 32;
inline constexpr int kPartsAhead = 10;

// A row holds floats, or else 16-bit multiples of a unit, two in each float's place.
inline constexpr float kMostUnits = 32'767;
/// In 16 bits, a step sums its slopes at this share of their size, or less where a sum could leave
/// the range, and then applies the rate. So the rate must be below it.
inline constexpr float kSlopeShare = 0.25F;

/// One prediction: from the mean of some input rows (one in skip-gram), tell the target's output
/// row from the step's shared rows.
struct Example {
  float* const* context;  ///< `count` rows, with the entry at index `gap` passed over.
  int count;
  int gap;
  float* target;        ///< Null in every example of a step, or in none.
  float target_offset;  ///< Added to the target's score.
};

/// One step of gradient descent on the logistic loss. Every gradient is taken before any row
/// changes, unless the shared rows are a path. Rows are aligned and zero-padded to 64 bytes, and
/// may repeat.
struct Step {
  const Example* examples;
  int example_count;
  float* const* shared;  ///< Output rows that every example is scored against.
  int shared_count;
  /// Null if the shared rows are noise. Otherwise they are the distinct nodes of a path, with +1
  /// for one that should score high and -1 for low. Each example then meets them as the examples
  /// before it left them, and there are no targets or offsets.
  const float* path_signs;
  const float* shared_offsets;  ///< Added to the scores. Null for none, the targets' included.
  bool skip_own_target;  ///< Whether an example ignores its own target among the shared rows.
  bool sum_context;      ///< Sum the context, and divide the gradient instead. For floats alone.
  /// The update of `context[i]` goes to `context[i + update_shift]`, which lets rows be frozen.
  std::ptrdiff_t update_shift;
  float rate;
  int columns;
  float* hidden;                 ///< Scratch: kMaxExamples padded rows.
  const float* const* upcoming;  ///< Rows to fetch into the cache along the way.
  int upcoming_count;
  /// Unless this is 0, a pair that the rows get wrong by more gives no gradient. An overshoot
  /// then ends there, where it would otherwise feed the next, larger one.
  float hopeless_margin;
  /// Null, or the rows that multiply the context's rows, element by element: `context[i]` has
  /// `positions[i - gap]`, with i counted as if the gap were closed.
  float* const* positions;
  /// Null, or rows laid out likewise, to which the changes of those are added. In 16 bits that is
  /// done as if the rate were kSlopeShare.
  float* const* position_changes;
  /// Null, or a weight for each offset, laid out as `positions`. The context is then their weighted
  /// mean, and each row takes its weight's share of the gradient.
  const float* recency = nullptr;
  /// Inputs and targets also lose this share of themselves, times the rate. For floats alone.
  float decay = 0;
  float unit = 0;          ///< Of 16-bit rows.
  std::uint32_t dice = 0;  ///< Decides how their changes are rounded.
};

/// c = keep * c + scale * a b. Rows of `b` and `c` are aligned and padded to 64 bytes; `a` has any
/// layout, so its transpose is free.
struct Product {
  const float* a;
  std::size_t a_row_stride;
  std::size_t a_depth_stride;
  const float* b;
  std::size_t b_stride;
  float* c;
  std::size_t c_stride;
  std::size_t rows;
  std::size_t columns;
  std::size_t depth;
  float keep;
  float scale;
};

/// row += weight * sum(copy - start), for copies that were trained apart from one starting point.
struct Merge {
  float* row;
  const float* start;  ///< May be `row`.
  const float* const* copies;
  int copy_count;
  int columns;
  float weight;
  const float* axis;  ///< A unit vector, along which `axis_weight` applies instead.
  float axis_weight;
};

/// Rows that are each a weighted sum of other rows, its parts. All are aligned and padded.
struct Blend {
  float* const* parts;         ///< With kPartsAhead further rows before them and after them.
  const std::ptrdiff_t* ends;  ///< Where each blend's parts end. A zero stands before them.
  std::ptrdiff_t count;
  int columns;
  std::ptrdiff_t stride;
  float* blends;
  float* starts;  ///< The blends, as they were when they were made.
  std::uint32_t dice = 0;
};

/// How much of a change a row takes: along an axis, and across it.
struct Share {
  float along;
  float across;
};

/// Turns each column of scores, with `priors` added down it, into probabilities. Rows are aligned
/// and padded to 64 bytes.
struct Softmax {
  float* scores;
  std::size_t rows;
  std::size_t columns;
  std::size_t stride;
  const float* priors;
  float* log_totals;  ///< Gets each column's log sum of exponentials. Padded as a row is.
};

/// Each row's dot product with `query`, and with itself. Rows need no alignment or padding.
struct Projection {
  const float* rows;
  std::size_t count;
  std::size_t columns;
  std::size_t stride;
  const float* query;
  float* dots;
  float* squares;
};

/// Rows of `columns` floats, each with a weight. A row may repeat.
struct WeightedRows {
  float* const* rows;
  const float* weights;
  std::size_t count;
  std::size_t columns;
};

/// The size of a row's largest number, which is not finite if any is not, and its squared length.
struct RowSize {
  float largest;
  float square;
};

/// row - base, rounded to a byte a number. Rows are aligned and padded, and the bytes as many.
struct Narrowing {
  const float* row;
  const float* base;
  std::size_t stride;
  /// Nothing is written for a difference whose length is at most this share of the base's.
  float tolerance;
  std::int8_t* bytes;
};

/// The kernels that are written for each type of number.
struct RowKernels {
  /// Returns the step's summed loss.
  float (*step)(const Step&);
  void (*merge)(const Merge&);
  /// Makes the blends and their starts. `weights` has one for each part.
  void (*blend)(const Blend&, const float* weights);
  /// Adds to each part its share of its blend's change, and spoils the blends. `axis` has length 1.
  void (*spread)(const Blend&, const float* axis, const Share* shares);
  /// floats = unit * row, and the reverse. The floats are aligned and padded too.
  void (*to_floats)(const float* row, float unit, int columns, float* floats);
  void (*from_floats)(const float* floats, float unit, int columns, float* row);
  /// floats += scale * changes. Then it clears the changes, and does as `from_floats`.
  void (*absorb)(float* changes, float scale, float* floats, float unit, int columns, float* row);
};

struct Kernels {
  const char* name;
  RowKernels float32;
  RowKernels int16;  ///< All null where the instruction set lacks their arithmetic.
  void (*multiply)(const Product&);
  /// In place, on whole aligned cache lines.
  void (*tanh)(float* values, std::size_t count);
  void (*softmax)(const Softmax&);
  void (*project)(const Projection&);
  /// Neither the rows nor their sum need alignment or padding.
  void (*sum_rows)(const WeightedRows&, float* sum);
  /// row += weight * scale * change, where all are aligned and padded. Zeros cost next to nothing.
  void (*add_to_rows)(const WeightedRows&, const float* change, float scale);
  /// Each row's dot product with `query`, where all are aligned and padded, and `dots` too. The
  /// weights are not read.
  void (*dot_rows)(const WeightedRows&, const float* query, float* dots);
  /// The softmax of an aligned and padded row, in place.
  void (*normalise)(float* scores, std::size_t count);
  /// Of an aligned and padded row.
  RowSize (*measure)(const float* row, int columns);
  /// The first index from `first` on whose score, times `scale`, is above its bar; or `count`.
  std::size_t (*find_above)(const float* scores, float scale, const float* bars, std::size_t first,
                            std::size_t count);
  /// Returns what the bytes are multiples of, or 0 if there are none. Those multiples are exact in
  /// a float, so every instruction set widens them alike.
  float (*narrow)(const Narrowing&);
  /// row += unit * bytes
  void (*widen)(const std::int8_t* bytes, float unit, std::size_t stride, float* row);
};

}  // namespace zipfvec
