#pragma once

// Compare, which makes one bit per lane, and Select and GatherMask, which consume them.

#include "elementwise.h"

namespace AscendC {

enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

#define OPVET_COMPARE(Name, ...) \
  opvet::sim::compare({#Name}, static_cast<opvet::sim::Comparison>(mode), __VA_ARGS__)

template <typename T, typename U>
void Compare(const LocalTensor<U>& bits, const LocalTensor<T>& left, const LocalTensor<T>& right,
             CMPMODE mode, uint32_t count) {
  OPVET_COMPARE(Compare, opvet::sim::counted(count), &bits.view, {left.view}, {right.view});
}
template <typename T, typename U, bool SetsMask = true>
void Compare(const LocalTensor<U>& bits, const LocalTensor<T>& left, const LocalTensor<T>& right,
             CMPMODE mode, OPVET_REPEATS, const BinaryRepeatParams& strides) {
  OPVET_COMPARE(Compare, mask.repeated(repeats, SetsMask), &bits.view, first_source(left.view, strides),
                second_source(right.view, strides));
}
template <typename T, bool SetsMask = true>
void Compare(const LocalTensor<T>& left, const LocalTensor<T>& right, CMPMODE mode, opvet::sim::Mask mask,
             const BinaryRepeatParams& strides) {
  OPVET_COMPARE(Compare, mask.repeated(1, SetsMask), nullptr, first_source(left.view, strides),
                second_source(right.view, strides));
}

// Ascend950 ignores types that a caller spells out, so they are deduced. It takes the scalar on either side.
#define OPVET_COMPARE_SIDES(Name, extent, strides)                                                      \
  using T = typename std::conditional_t<opvet::sim::kIsLocalTensor<Left>, Left, Right>::PrimType;       \
  OPVET_COMPARE(Name, extent, &bits.view,                                                               \
                opvet::sim::tensor_or_scalar<T>(                                                        \
                    left, opvet::sim::kIsLocalTensor<Right> && Config.scalarTensorIndex == 0, strides), \
                opvet::sim::tensor_or_scalar<T>(                                                        \
                    right, opvet::sim::kIsLocalTensor<Left> && Config.scalarTensorIndex == 1, strides))
#define OPVET_COMPARE_SCALAR(Name)                                                                         \
  template <typename = void, typename = void, bool SetsMask = true,                                        \
            const BinaryConfig& Config = DEFAULT_BINARY_CONFIG, typename U, typename Left, typename Right> \
  void Name(const LocalTensor<U>& bits, const Left& left, const Right& right, CMPMODE mode,                \
            uint32_t count) {                                                                              \
    OPVET_COMPARE_SIDES(Name, opvet::sim::counted(count), nullptr);                                        \
  }                                                                                                        \
  template <typename = void, typename = void, bool SetsMask = true,                                        \
            const BinaryConfig& Config = DEFAULT_BINARY_CONFIG, typename U, typename Left, typename Right> \
  void Name(const LocalTensor<U>& bits, const Left& left, const Right& right, CMPMODE mode, OPVET_REPEATS, \
            const UnaryRepeatParams& strides) {                                                            \
    OPVET_COMPARE_SIDES(Name, mask.repeated(repeats, SetsMask), &strides);                                 \
  }
OPVET_COMPARE_SCALAR(Compares)
OPVET_COMPARE_SCALAR(CompareScalar)
#undef OPVET_COMPARE_SCALAR
#undef OPVET_COMPARE_SIDES
#undef OPVET_COMPARE

// What `a < b` gives for tensors. Assigned to a tensor of bits, it compares the whole of `a`.
struct TensorComparison {
  void assign_to(const opvet::sim::Local& bits) const {
    opvet::sim::compare({"a comparison of tensors"}, static_cast<opvet::sim::Comparison>(mode),
                        opvet::sim::counted(static_cast<int32_t>(left.bytes / left.element.bytes)), &bits,
                        {left}, {right});
  }

  CMPMODE mode;
  opvet::sim::Local left;
  opvet::sim::Local right;
};

#define OPVET_COMPARISON(symbol, mode)                                                        \
  template <typename T>                                                                       \
  TensorComparison operator symbol(const LocalTensor<T>& left, const LocalTensor<T>& right) { \
    return {CMPMODE::mode, left.view, right.view};                                            \
  }
OPVET_COMPARISON(<, LT)
OPVET_COMPARISON(>, GT)
OPVET_COMPARISON(==, EQ)
OPVET_COMPARISON(<=, LE)
OPVET_COMPARISON(>=, GE)
OPVET_COMPARISON(!=, NE)
#undef OPVET_COMPARISON

template <typename T>
void GetCmpMask(const LocalTensor<T>& to) {
  opvet::sim::move_comparison_register({"GetCmpMask"}, to.view, false);
}
template <typename T>
void SetCmpMask(const LocalTensor<T>& from) {
  opvet::sim::move_comparison_register({"SetCmpMask"}, from.view, true);
}

#define OPVET_SELECT(...) opvet::sim::select({"Select"}, mode == SELMODE::VSEL_CMPMASK_SPR, __VA_ARGS__)

template <typename T, typename U>
void Select(const LocalTensor<T>& to, const LocalTensor<U>& bits, const LocalTensor<T>& if_set,
            const LocalTensor<T>& if_clear, SELMODE mode, uint32_t count) {
  OPVET_SELECT(opvet::sim::counted(count), {to.view}, &bits.view, {if_set.view}, {if_clear.view});
}
template <typename T, typename U>
void Select(const LocalTensor<T>& to, const LocalTensor<U>& bits, const LocalTensor<T>& if_set,
            opvet::sim::ScalarOf<T> if_clear, SELMODE mode, uint32_t count) {
  OPVET_SELECT(opvet::sim::counted(count), {to.view}, &bits.view, {if_set.view},
               opvet::sim::scalar(if_clear));
}
template <typename T, typename U, bool SetsMask = true>
void Select(const LocalTensor<T>& to, const LocalTensor<U>& bits, const LocalTensor<T>& if_set,
            const LocalTensor<T>& if_clear, SELMODE mode, OPVET_REPEATS, const BinaryRepeatParams& strides) {
  OPVET_SELECT(mask.repeated(repeats, SetsMask), destination(to.view, strides), &bits.view,
               first_source(if_set.view, strides), second_source(if_clear.view, strides));
}
template <typename T, typename U, bool SetsMask = true>
void Select(const LocalTensor<T>& to, const LocalTensor<U>& bits, const LocalTensor<T>& if_set,
            opvet::sim::ScalarOf<T> if_clear, SELMODE mode, OPVET_REPEATS,
            const BinaryRepeatParams& strides) {
  OPVET_SELECT(mask.repeated(repeats, SetsMask), destination(to.view, strides), &bits.view,
               first_source(if_set.view, strides), opvet::sim::scalar(if_clear));
}
#if __NPU_ARCH__ == 3510
template <typename = void, typename = void, typename T, typename U>
void Select(const LocalTensor<T>& to, const LocalTensor<U>& bits, opvet::sim::ScalarOf<T> if_set,
            const LocalTensor<T>& if_clear, SELMODE mode, uint32_t count) {
  OPVET_SELECT(opvet::sim::counted(count), {to.view}, &bits.view, opvet::sim::scalar(if_set),
               {if_clear.view});
}
template <typename = void, typename = void, bool SetsMask = true, typename T, typename U>
void Select(const LocalTensor<T>& to, const LocalTensor<U>& bits, opvet::sim::ScalarOf<T> if_set,
            const LocalTensor<T>& if_clear, SELMODE mode, OPVET_REPEATS, const BinaryRepeatParams& strides) {
  OPVET_SELECT(mask.repeated(repeats, SetsMask), destination(to.view, strides), &bits.view,
               opvet::sim::scalar(if_set), second_source(if_clear.view, strides));
}
// With a config, the first element of a tensor may be the scalar.
template <typename, typename, const BinaryConfig& Config, typename T, typename U, typename Left,
          typename Right>
void Select(const LocalTensor<T>& to, const LocalTensor<U>& bits, const Left& if_set, const Right& if_clear,
            SELMODE mode, uint32_t count) {
  using opvet::sim::kIsLocalTensor, opvet::sim::tensor_or_scalar;
  OPVET_SELECT(opvet::sim::counted(count), {to.view}, &bits.view,
               tensor_or_scalar<T>(if_set, kIsLocalTensor<Right> && Config.scalarTensorIndex == 0, nullptr),
               tensor_or_scalar<T>(if_clear, kIsLocalTensor<Left> && Config.scalarTensorIndex == 1, nullptr));
}
#endif

// These take their lanes from SetVectorMask. The comparison register holds the scalar in the first, and the
// bits or their address in the second.
template <typename T, typename U>
void Select(const LocalTensor<T>& to, const LocalTensor<U>& bits, const LocalTensor<T>& if_set,
            int64_t repeats, const BinaryRepeatParams& strides) {
  opvet::sim::select_or_register({"Select"}, opvet::sim::Mask(0).repeated(repeats, false),
                                 destination(to.view, strides), bits.view,
                                 first_source(if_set.view, strides));
}
template <typename T, SELMODE mode>
void Select(const LocalTensor<T>& to, const LocalTensor<T>& if_set, const LocalTensor<T>& if_clear,
            int64_t repeats, const BinaryRepeatParams& strides) {
  OPVET_SELECT(opvet::sim::Mask(0).repeated(repeats, false), destination(to.view, strides), nullptr,
               first_source(if_set.view, strides), second_source(if_clear.view, strides));
}
#undef OPVET_SELECT

enum class GatherMaskMode : uint8_t { VERSION_V1, VERSION_V2 };
inline constexpr GatherMaskMode defaultGatherMaskMode =
    __NPU_ARCH__ == 2201 ? GatherMaskMode::VERSION_V2 : GatherMaskMode::VERSION_V1;

struct GatherMaskParams {
  constexpr GatherMaskParams() = default;
  constexpr GatherMaskParams(uint8_t block_stride, uint16_t repeats, uint16_t repeat_stride,
                             uint8_t bits_stride)
      : src0BlockStride(block_stride),
        repeatTimes(repeats),
        src0RepeatStride(repeat_stride),
        src1RepeatStride(bits_stride) {}

  uint8_t src0BlockStride = 1;
  uint16_t repeatTimes = 0;
  uint16_t src0RepeatStride = 8;
  uint8_t src1RepeatStride = 8;
};

#define OPVET_GATHER_MASK(pattern, bits)                                                                    \
  kept = opvet::sim::pack_picked({"GatherMask"},                                                            \
                                 {strides.repeatTimes, counts ? lanes : uint32_t{256 / sizeof(T)}, pattern, \
                                  bits, strides.src1RepeatStride},                                          \
                                 to.view, {from.view, strides.src0BlockStride, strides.src0RepeatStride})
template <typename T, typename U, GatherMaskMode Mode = defaultGatherMaskMode>
void GatherMask(const LocalTensor<T>& to, const LocalTensor<T>& from, const LocalTensor<U>& bits, bool counts,
                uint32_t lanes, const GatherMaskParams& strides, uint64_t& kept) {
  OPVET_GATHER_MASK(0, &bits.view);
}
template <typename T, GatherMaskMode Mode = defaultGatherMaskMode>
void GatherMask(const LocalTensor<T>& to, const LocalTensor<T>& from, uint8_t pattern, bool counts,
                uint32_t lanes, const GatherMaskParams& strides, uint64_t& kept) {
  OPVET_GATHER_MASK(pattern, nullptr);
}
#undef OPVET_GATHER_MASK

}  // namespace AscendC
