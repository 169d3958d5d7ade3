#pragma once

// Masks, repeats and strides: how a vector call names its lanes.

#include "chip_calls.h"
#include "tensors.h"

namespace opvet::sim {

// The mask parameter: a number of lanes, or two words of bits.
struct Mask {
  template <typename T, std::enable_if_t<std::is_arithmetic_v<T> || std::is_enum_v<T>, int> = 0>
  Mask(T lanes) : extent{Extent::Form::first_lanes, static_cast<std::uint64_t>(lanes)} {}
  template <std::size_t Words>
  Mask(const std::uint64_t (&bits)[Words])
      : extent{Extent::Form::lane_bits, bits[0], Words > 1 ? bits[1 % Words] : 0} {}
  template <typename T, std::enable_if_t<std::is_pointer_v<T>, int> = 0>
  Mask(const T& bits) : extent{Extent::Form::lane_bits, bits[0], bits[1]} {}

  Extent repeated(std::int64_t repeats, bool sets_mask) const {
    return {sets_mask ? extent.form : Extent::Form::preset, extent.low, extent.high, repeats};
  }

  Extent extent;
};

inline Extent counted(std::int32_t count, bool sets_mask = true) {
  return {sets_mask ? Extent::Form::count : Extent::Form::preset, static_cast<std::uint64_t>(count)};
}

// The device's repeat count is a byte. Calls deduce its type, and the mask's: then they still convert to a
// pointer with the documented signature, and the simulator sees a count that did not fit.
template <typename M, typename R>
Extent repeated(const M& mask, R repeats, bool sets_mask) {
  return Mask(mask).repeated(static_cast<std::int64_t>(repeats), sets_mask);
}

template <typename T>
Operand scalar(T value) {
  return {{kElement<T>}, 1, kContiguous, true, bits_of(value)};
}

}  // namespace opvet::sim

// The parameters that the repeat form has in place of a count. The device's repeat count is a byte; a wider
// one lets the simulator see that it did not fit.
#define OPVET_REPEATS opvet::sim::Mask mask, int64_t repeats

namespace AscendC {

inline constexpr uint64_t MASK_PLACEHOLDER = 0;
inline constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {};

struct UnaryRepeatParams {
  constexpr UnaryRepeatParams() = default;
  constexpr UnaryRepeatParams(uint16_t to_block, uint16_t from_block, uint8_t to_repeat, uint8_t from_repeat)
      : dstBlkStride(to_block),
        srcBlkStride(from_block),
        dstRepStride(to_repeat),
        srcRepStride(from_repeat) {}

  uint16_t dstBlkStride = 1;
  uint16_t srcBlkStride = 1;
  uint8_t dstRepStride = 8;
  uint8_t srcRepStride = 8;
};

struct BinaryRepeatParams {
  constexpr BinaryRepeatParams() = default;
  constexpr BinaryRepeatParams(uint8_t to_block, uint8_t left_block, uint8_t right_block, uint8_t to_repeat,
                               uint8_t left_repeat, uint8_t right_repeat)
      : dstBlkStride(to_block),
        src0BlkStride(left_block),
        src1BlkStride(right_block),
        dstRepStride(to_repeat),
        src0RepStride(left_repeat),
        src1RepStride(right_repeat) {}

  uint8_t dstBlkStride = 1;
  uint8_t src0BlkStride = 1;
  uint8_t src1BlkStride = 1;
  uint8_t dstRepStride = 8;
  uint8_t src0RepStride = 8;
  uint8_t src1RepStride = 8;
};

enum class RoundMode : int8_t {
  UNKNOWN = -1,
  CAST_NONE,
  CAST_RINT,
  CAST_FLOOR,
  CAST_CEIL,
  CAST_ROUND,
  CAST_TRUNC,
  CAST_ODD,
  CAST_HYBRID,
  CAST_EVEN,  // These two are only for Simt::Cast.
  CAST_ZERO,
};

enum class ReduceType : int8_t { NONE = -1, SUM, MAX, MIN };

enum class MaskMode : uint8_t { NORMAL, COUNTER };

inline void SetMaskCount() { opvet::sim::set_mask_counts(true); }
inline void SetMaskNorm() { opvet::sim::set_mask_counts(false); }
inline void ResetMask() { opvet::sim::set_mask(~uint64_t{0}, ~uint64_t{0}); }

template <typename T, MaskMode Mode = MaskMode::NORMAL>
void SetVectorMask(uint64_t high, uint64_t low) {
  opvet::sim::set_mask(high, low);
}
template <typename T, MaskMode Mode = MaskMode::NORMAL>
void SetVectorMask(int32_t length) {
  if constexpr (Mode == MaskMode::COUNTER) {
    opvet::sim::set_mask(0, length);
  } else {
    opvet::sim::set_first_lanes(length);
  }
}

}  // namespace AscendC

namespace opvet::sim {

inline Operand destination(const Local& tensor, const AscendC::UnaryRepeatParams& strides) {
  return {tensor, strides.dstBlkStride, strides.dstRepStride};
}
inline Operand source(const Local& tensor, const AscendC::UnaryRepeatParams& strides) {
  return {tensor, strides.srcBlkStride, strides.srcRepStride};
}
inline Operand destination(const Local& tensor, const AscendC::BinaryRepeatParams& strides) {
  return {tensor, strides.dstBlkStride, strides.dstRepStride};
}
inline Operand first_source(const Local& tensor, const AscendC::BinaryRepeatParams& strides) {
  return {tensor, strides.src0BlkStride, strides.src0RepStride};
}
inline Operand second_source(const Local& tensor, const AscendC::BinaryRepeatParams& strides) {
  return {tensor, strides.src1BlkStride, strides.src1RepStride};
}

}  // namespace opvet::sim
