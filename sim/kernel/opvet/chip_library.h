#pragma once

// The calls of the vendor's library. Each is one checked step: it reads its sources, spoils its scratch and
// writes its results.

#include "chip_vector.h"

#pragma GCC visibility push(default)
namespace opvet::sim {

struct Scratch {
  const Local* lent = nullptr;  // If null, the call borrows unallocated UB.
  bool may_spoil_source = false;
};

// The first `length` elements of each of `count` rows, which start `stride` elements apart.
struct Rows {
  std::int64_t count;
  std::int64_t length;
  std::int64_t stride;
};

[[noreturn]] void unsupported_form(const Call& call, const char* form);

// ---- Element by element

enum class Function : std::uint8_t {
  floor,
  ceil,
  trunc,
  round_to_even,
  fraction,
  sign,
  sin,
  cos,
  sin_of_any,
  cos_of_any,
  tan,
  asin,
  acos,
  atan,
  sinh,
  cosh,
  tanh,
  asinh,
  acosh,
  atanh,
  erf,
  erfc,
  exp,
  log,
  log2,
  log10,
  lgamma,
  digamma,
  sigmoid,
  silu,
  gelu,
  faster_gelu,
  faster_gelu_v2,
  is_nan,
  is_inf,
  is_finite,
  logical_not,
  logical_and,
  logical_or,
  logical_xor,
  power,
  fmod,
  hypot,
  at_most,
  at_least,
  swish,
  geglu,
  reglu,
  swiglu,
  clamp,
  multiply_add,
};

// Sources that the function does not take are left empty.
void apply_function(const Call& call, Function function, Scratch scratch, std::int64_t count, const Local& to,
                    const Operand& first, const Operand& second = {}, const Operand& third = {});
void apply_to_bits(const Call& call, Operation operation, Scratch scratch, std::int64_t count,
                   const Local& to, const Local& first, const Local* second);
void sin_and_cos(const Call& call, std::int64_t count, const Local& sines, const Local& cosines,
                 const Local& from);

// `to` has rows with no gap between them. Those of `conditions` start `condition_stride` elements apart.
void choose(const Call& call, Scratch scratch, Rows rows, const Local& to, const Local& conditions,
            std::int64_t condition_stride, const Operand& if_set, const Operand& if_clear);
void drop_out(const Call& call, Scratch scratch, Rows rows, const Local& to, const Local& from,
              const Local& mask, std::int64_t mask_stride, bool mask_is_bits, float kept_share);
// Of each row, `valid` elements count. `value` goes `left` times before them and `right` times after.
void pad_rows(const Call& call, Scratch scratch, Rows rows, std::int64_t valid, std::int64_t left,
              std::int64_t right, const Operand& value, const Local& to, const Local& from);
void unpad_rows(const Call& call, Rows rows, const Local& to, const Local& from);
// `plain` has 5 dims, and `blocked` those of NDC1HWC0 or of FRACTAL_Z_3D.
void change_format(const Call& call, Scratch scratch, bool to_blocks, const std::int64_t* plain,
                   const std::int64_t* blocked, int blocked_rank, const Local& to, const Local& from);
// Rows are `stride` numbers apart in the generator's stream, and have no gap between them in `to`.
void philox(const Call& call, int rounds, const std::uint32_t* key, const std::uint32_t* counter, Rows rows,
            const Local& to);

// ---- Along an axis

inline constexpr int kMostBroadcastRank = 9;
inline constexpr int kAnyAxis = -1;

void broadcast(const Call& call, Scratch scratch, std::int64_t rank, int axis, const Local& to,
               const std::uint32_t* to_shape, const Local& from, const std::uint32_t* from_shape);

enum class Fold : std::uint8_t { sum, mean, mean_in_float, product, maximum, minimum };
// ReduceSum with a pattern, and its kind. Whether rows are padded depends on the chip.
void fold_matrix(const Call& call, Fold fold, Scratch scratch, bool along_rows, const std::uint32_t* shape,
                 const Local& to, const Local& from);
void fold_rows(const Call& call, Fold fold, Scratch scratch, Rows rows, const Local& to, const Local& from);
void sum_of_xor(const Call& call, Scratch scratch, std::int64_t count, const Local& to, const Local& left,
                const Local& right);
void running_sum(const Call& call, Scratch scratch, bool along_rows, Rows rows, const Local& to,
                 const Local* last_row, const Local& from);

// ---- Softmax

struct Softmax {
  enum class Form : std::uint8_t { plain, logarithm, from_statistics, flash };
  Form form;
  Rows rows;
  bool repeats_statistics = true;  // Each row's sum and maximum fill a block.
  const Local* sum = nullptr;
  const Local* maximum = nullptr;
  // For the flash form, where it goes on from earlier columns.
  const Local* earlier_sum = nullptr;
  const Local* earlier_maximum = nullptr;
  const Local* rescaling = nullptr;
  const Local* own_maximum = nullptr;
};

void softmax(const Call& call, const Softmax& softmax, Scratch scratch, const Local& to, const Local& from);
void softmax_gradient(const Call& call, Scratch scratch, Rows rows, bool only_sums, const Local& to,
                      const Local& gradient, const Local& from);
// Fills the rows whose maximum has the given bits, and says whether there were any.
bool replace_rows(const Call& call, Rows rows, const Local& to, const Local& maxima, bool repeats_maxima,
                  std::uint32_t bits, const Operand& value);

// ---- Normalisation

struct Normalization {
  Rows rows;
  double epsilon;
  const Local* gamma;
  const Local* beta;
  // 1 / the length of a row, as tiling gives it.
  double reciprocal = 0;
  bool subtracts_mean = true;
  bool statistics_are_given = false;
  const Local* mean = nullptr;
  const Local* variance = nullptr;
  const Local* reciprocal_deviation = nullptr;
};

void normalize(const Call& call, const Normalization& how, Scratch scratch, const Local& to,
               const Local& from);

struct Moments {
  const Local& mean;
  const Local& variance;
};

// Elements from `count` to `carried` are copied as they are.
void welford_update(const Call& call, Scratch scratch, std::int64_t count, std::int64_t carried,
                    double reciprocal, Moments to, Moments from, const Local& sample);

struct WelfordWeights {
  std::int64_t length;
  const Local* counts;  // If null, the first `head_length` weigh `head`, and the rest `tail`.
  std::int64_t head_length;
  double head;
  double tail;
  double mean_factor;
  double variance_factor;
};

void welford_finalize(const Call& call, Scratch scratch, const WelfordWeights& weights, Moments to,
                      Moments from);

// ---- Quantisation

// A scalar, or a matrix with an element for each group of so many rows and columns.
struct Factor {
  Operand values;
  std::int64_t group_rows = 1;
  std::int64_t group_columns = 1;
};

// Rounds from * scale + offset. The factors start again every so many elements.
void quantize(const Call& call, Scratch scratch, std::int64_t count, const Local& to, const Local& from,
              const Operand& scale, std::int64_t scale_period, const Operand& offset,
              std::int64_t offset_period);
// (from + offset) * scale
void dequantize(const Call& call, Scratch scratch, Rows rows, const Local& to, std::int64_t to_stride,
                const Local& from, const Factor& scale, const Factor* offset);

// ---- Sorting plain arrays

// Null `from_indices` stand for 0, 1, 2 and so on.
void sort_values(const Call& call, Scratch scratch, bool by_merging, bool descending, std::int64_t count,
                 const Local& to, const Local* to_indices, const Local& from, const Local* from_indices);

struct TopKRequest {
  Rows rows;
  std::int64_t k;
  bool largest;
  bool by_merging;
  bool is_small;  // Results are packed, and every row has its own indices.
  const Local* indices;
  const Local* finished;
};

void top_k(const Call& call, const TopKRequest& request, Scratch scratch, const Local& to,
           const Local& to_indices, const Local& from);

}  // namespace opvet::sim
#pragma GCC visibility pop
