#pragma once

// Vector calls that reduce, select or index, and the calls of the vendor's library.

#include "chip_vector.h"

#pragma GCC visibility push(default)
namespace opvet::sim {

struct Reduction {
  enum class Scope : std::uint8_t { all, repeat, block, pair };
  enum class Result : std::uint8_t { value_index, index_value, value, index };
  Combine how;
  Scope scope;
  Result result = Result::value;
  std::int64_t destination_stride = 1;
  const Local* scratch = nullptr;
};

// An elementwise call from the vendor's library, whose calls are several instructions and may be lent `scratch`.
void library_call(const Call& call, Operation operation, std::int64_t count, const Local* scratch,
                  const Local& to, const Local& first, const Local& second = {}, const Local& third = {});
// Null `bits` stand for the core's comparison register.
void compare(const Call& call, Comparison comparison, const Extent& extent, const Local* bits,
             const Operand& left, const Operand& right);
void select(const Call& call, bool same_bits_each_repeat, const Extent& extent, const Operand& to,
            const Local* bits, const Operand& if_set, const Operand& if_clear);
void move_comparison_register(const Call& call, const Local& tensor, bool to_register);
void reduce(const Call& call, const Reduction& reduction, const Extent& extent, const Local& to,
            const Operand& from);
void gather(const Call& call, const Extent& extent, const Operand& to, const Local& from,
            const Local& offsets, std::int64_t base);
void progression(const Call& call, const Extent& extent, const Operand& to, const Operand& first,
                 const Operand& step);
void spread_over_blocks(const Call& call, std::int64_t repeats, const Operand& to, const Local& from);

}  // namespace opvet::sim
#pragma GCC visibility pop
