#pragma once

// Vector calls that reduce, select, index, rearrange or sort.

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

// Null `bits` stand for the core's comparison register.
void compare(const Call& call, Comparison comparison, const Extent& extent, const Local* bits,
             const Operand& left, const Operand& right);
void select(const Call& call, bool same_bits_each_repeat, const Extent& extent, const Operand& to,
            const Local* bits, const Operand& if_set, const Operand& if_clear);
// Where a bit is clear, it takes the scalar in the comparison register.
void select_or_register(const Call& call, const Extent& extent, const Operand& to, const Local& bits,
                        const Operand& if_set);
void move_comparison_register(const Call& call, const Local& tensor, bool to_register);
void reduce(const Call& call, const Reduction& reduction, const Extent& extent, const Local& to,
            const Operand& from);
// The bits that the last reduction left in a register.
std::uint64_t last_sum(const Call& call);
std::uint64_t last_extreme(const Call& call, bool its_index);

void gather(const Call& call, const Extent& extent, const Operand& to, const Local& from,
            const Local& offsets, std::int64_t base);
void gather_blocks(const Call& call, std::int64_t repeats, const Operand& to, const Local& from,
                   const Local& offsets);
void scatter(const Call& call, const Extent& extent, const Local& to, const Operand& from,
             const Local& offsets, std::int64_t base);
void progression(const Call& call, const Extent& extent, const Operand& to, const Operand& first,
                 const Operand& step);
void spread_over_blocks(const Call& call, std::int64_t repeats, const Operand& to, const Local& from);

// Which lanes GatherMask keeps: those of a fixed pattern from 1 to 7, or those with a bit in `bits`.
struct Picking {
  std::int64_t repeats;
  std::int64_t lanes_per_repeat;
  std::int64_t pattern;
  const Local* bits;
  std::int64_t bits_stride;  // In blocks.
};
// Returns how many lanes were kept.
std::uint64_t pack_picked(const Call& call, const Picking& picking, const Local& to, const Operand& from);
std::int64_t last_kept_count();

inline constexpr int kTransposedBlocks = 16;

struct BlockTransposition {
  Element element;
  bool to_high_half;
  bool from_high_half;
  std::int64_t repeats;
  std::int64_t to_stride;
  std::int64_t from_stride;
};

// The 16 blocks of each side are given as tensors, as addresses, or as a tensor of addresses.
void transpose_blocks(const Call& call, const BlockTransposition& how, const Local* to, const Local* from);
void transpose_blocks(const Call& call, const BlockTransposition& how, const std::uint64_t* to,
                      const std::uint64_t* from);
void transpose_listed_blocks(const Call& call, const BlockTransposition& how, const Local& to,
                             const Local& from);
void transpose_square(const Call& call, const Local& to, const Local& from);
// Between NCHW and NHWC.
void move_channels(const Call& call, bool to_last, std::int64_t batches, std::int64_t channels,
                   std::int64_t pixels, const Local& to, const Local& from, const Local& scratch);
// Each source has `count` elements.
void interleave(const Call& call, bool undoes, std::int64_t count, const Local& low, const Local& high,
                const Local& first, const Local* second);

// Records of 8 bytes hold a score in their low bytes and an index in the high four. With a `scratch`, the
// runs of 32 are also merged.
void sort_records(const Call& call, std::int64_t repeats, const Local& to, const Local& scores,
                  const Local& indices, const Local* scratch);
void split_records(const Call& call, std::int64_t repeats, const Local& scores, const Local& indices,
                   const Local& from);

struct Merge {
  Local lists[4];
  const std::uint16_t* lengths;
  std::int64_t valid_bits;
  std::int64_t repeats;
  bool stops_when_one_ends;
};
void merge_records(const Call& call, const Merge& merge, const Local& to);
// How many records the last merge took from a list.
std::int64_t merged_from(int list);

std::uint64_t convert_scalar(const Call& call, Rounding rounding, Element to, const Operand& from);

}  // namespace opvet::sim
#pragma GCC visibility pop
