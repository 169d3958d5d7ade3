#pragma once

// The vector unit's masks, and its calls that work lane by lane.

#include "chip.h"

#pragma GCC visibility push(default)
namespace opvet::sim {

// Which lanes a call works on.
struct Extent {
  enum class Form : std::uint8_t { count, first_lanes, lane_bits, preset };
  Form form;
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  std::int64_t repeats = 1;
};

inline constexpr std::int64_t kContiguous = -1;

struct Operand {
  Local tensor;
  std::int64_t block_stride = 1;
  std::int64_t repeat_stride = kContiguous;
  bool is_scalar = false;  // Then its value is the first element of the tensor, if that has a buffer.
  std::uint64_t scalar = 0;
};

// Each has a row in the table of sim/chip/lanes/arithmetic.cpp.
enum class Operation : std::uint8_t {
  copy,
  add,
  subtract,
  multiply,
  divide,
  maximum,
  minimum,
  multiply_add,
  multiply_high,
  add_relu,
  subtract_relu,
  multiply_add_relu,
  absolute_difference,
  exp_difference,
  bit_and,
  bit_or,
  bit_xor,
  bit_not,
  shift_left,
  shift_right,
  shift_right_rounding,
  absolute,
  negate,
  relu,
  leaky_relu,
  exp,
  log,
  sqrt,
  rsqrt,
  reciprocal,
  log2,
  log10,
  count,  // Of the operations above.
};

// In the order of CMPMODE.
enum class Comparison : std::uint8_t { less, greater, equal, less_equal, greater_equal, not_equal };

void set_mask(std::uint64_t high, std::uint64_t low);
void set_first_lanes(std::int64_t lanes);
void set_mask_counts(bool counts);
std::uint32_t lanes_of_counter_mask(std::uint32_t otherwise);
void set_dequantize_scale(float scale);
// Otherwise Ascend950 takes them as 0 in its divisions, roots, exponentials and logarithms.
void keep_subnormals(bool keeps);

// The control register, whose bits choose between saturating and wrapping. Bit 48 lets 16-bit floats keep inf
// and NaN. The vendor's documents start it at 0, but its operators' references expect inf.
inline constexpr std::uint64_t kDocumentedControl = std::uint64_t{1} << 60;
inline constexpr std::uint64_t kControlAtStart = kDocumentedControl | (std::uint64_t{1} << 48);
std::uint64_t control_bits(int first, int last);
void set_control_bits(int first, int last, std::uint64_t value);

// Sources that the operation does not take are left empty.
void elementwise(const Call& call, Operation operation, const Extent& extent, const Operand& to,
                 const Operand& first, const Operand& second = {}, const Operand& third = {});
// The low and the high words of each product.
void multiply_long(const Call& call, const Extent& extent, const Local& low, const Local& high,
                   const Local& left, const Local& right);
// Computes in the type of the sources, and converts the result to that of `to`.
void elementwise_cast(const Call& call, Operation operation, Rounding rounding, const Extent& extent,
                      const Operand& to, const Operand& first, const Operand& second);
void cast(const Call& call, Rounding rounding, const Extent& extent, const Operand& to, const Operand& from);

}  // namespace opvet::sim
#pragma GCC visibility pop
