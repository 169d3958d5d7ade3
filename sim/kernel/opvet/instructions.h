#pragma once

// The compiler's own names for Ascend910B's instructions, which take pointers and the mask that is set. Each
// is the call on tensors that wraps it.

#include "atomics.h"
#include "copies.h"
#include "indexing.h"
#include "pointer_calls.h"
#include "reductions.h"
#include "selection.h"

#define OPVET_UB(pointer) opvet::sim::local_tensor_at(pointer)
#define OPVET_PRESET AscendC::MASK_PLACEHOLDER, repeats
#define OPVET_ONE_SOURCE int64_t repeats, uint16_t to_block, uint16_t block, uint8_t to_repeat, uint8_t repeat
#define OPVET_ONE_STRIDE AscendC::UnaryRepeatParams(to_block, block, to_repeat, repeat)
#define OPVET_TWO_SOURCES                                                                        \
  int64_t repeats, uint8_t to_block, uint8_t left_block, uint8_t right_block, uint8_t to_repeat, \
      uint8_t left_repeat, uint8_t right_repeat
#define OPVET_TWO_STRIDES \
  AscendC::BinaryRepeatParams(to_block, left_block, right_block, to_repeat, left_repeat, right_repeat)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types.
#define OPVET_RAW_UNARY(name, Call)                                                        \
  template <typename T>                                                                    \
  void name(T* to, T* from, OPVET_ONE_SOURCE) {                                            \
    AscendC::Call<T, false>(OPVET_UB(to), OPVET_UB(from), OPVET_PRESET, OPVET_ONE_STRIDE); \
  }
#define OPVET_RAW_BINARY(name, Call)                                                                         \
  template <typename T>                                                                                      \
  void name(T* to, T* left, T* right, OPVET_TWO_SOURCES) {                                                   \
    AscendC::Call<T, false>(OPVET_UB(to), OPVET_UB(left), OPVET_UB(right), OPVET_PRESET, OPVET_TWO_STRIDES); \
  }
#define OPVET_RAW_WITH_SCALAR(name, Call)                                                         \
  template <typename T>                                                                           \
  void name(T* to, T* from, opvet::sim::ScalarOf<T> value, OPVET_ONE_SOURCE) {                    \
    AscendC::Call<T, false>(OPVET_UB(to), OPVET_UB(from), value, OPVET_PRESET, OPVET_ONE_STRIDE); \
  }

#if __NPU_ARCH__ == 2201

inline void set_mask_count() { AscendC::SetMaskCount(); }
inline void set_mask_norm() { AscendC::SetMaskNorm(); }
inline void set_vector_mask(uint64_t high, uint64_t low) { opvet::sim::set_mask(high, low); }

OPVET_RAW_UNARY(vabs, Abs)
OPVET_RAW_UNARY(vexp, Exp)
OPVET_RAW_UNARY(vln, Ln)
OPVET_RAW_UNARY(vnot, Not)
OPVET_RAW_UNARY(vrec, Reciprocal)
OPVET_RAW_UNARY(vrelu, Relu)
OPVET_RAW_UNARY(vrsqrt, Rsqrt)
OPVET_RAW_UNARY(vsqrt, Sqrt)
OPVET_RAW_BINARY(vadd, Add)
OPVET_RAW_BINARY(vsub, Sub)
OPVET_RAW_BINARY(vmul, Mul)
OPVET_RAW_BINARY(vdiv, Div)
OPVET_RAW_BINARY(vmax, Max)
OPVET_RAW_BINARY(vmin, Min)
OPVET_RAW_BINARY(vand, And)
OPVET_RAW_BINARY(vor, Or)
OPVET_RAW_WITH_SCALAR(vadds, Adds)
OPVET_RAW_WITH_SCALAR(vmuls, Muls)
OPVET_RAW_WITH_SCALAR(vmaxs, Maxs)
OPVET_RAW_WITH_SCALAR(vmins, Mins)

template <typename T>
void vector_dup(T* to, opvet::sim::ScalarOf<T> value, int64_t repeats, uint16_t to_block, uint16_t /*block*/,
                uint8_t to_repeat, uint8_t /*repeat*/) {
  AscendC::Duplicate<T, false>(OPVET_UB(to), value, OPVET_PRESET, to_block, to_repeat);
}

// Templates, so that only those that a kernel uses are compiled.
#define OPVET_RAW_CAST(name, From, To, mode)                                                     \
  template <typename T = To>                                                                     \
  void vconv_##name(opvet::sim::ScalarOf<T>* to, From* from, OPVET_ONE_SOURCE) {                 \
    AscendC::Cast<T, From, false>(OPVET_UB(to), OPVET_UB(from), AscendC::RoundMode::CAST_##mode, \
                                  OPVET_PRESET, OPVET_ONE_STRIDE);                               \
  }
#define OPVET_RAW_CASTS(name, From, To)    \
  OPVET_RAW_CAST(name, From, To, NONE)     \
  OPVET_RAW_CAST(name##r, From, To, RINT)  \
  OPVET_RAW_CAST(name##f, From, To, FLOOR) \
  OPVET_RAW_CAST(name##c, From, To, CEIL)  \
  OPVET_RAW_CAST(name##a, From, To, ROUND) \
  OPVET_RAW_CAST(name##z, From, To, TRUNC)
OPVET_RAW_CAST(f162f32, half, float, NONE)
OPVET_RAW_CAST(bf162f32, bfloat16_t, float, NONE)
OPVET_RAW_CAST(s162f32, int16_t, float, NONE)
OPVET_RAW_CAST(s82f16, int8_t, half, NONE)
OPVET_RAW_CAST(u82f16, uint8_t, half, NONE)
OPVET_RAW_CASTS(f322f16, float, half)
OPVET_RAW_CASTS(f322bf16, float, bfloat16_t)
OPVET_RAW_CASTS(f322f32, float, float)
OPVET_RAW_CASTS(f322s16, float, int16_t)
OPVET_RAW_CASTS(f322s32, float, int32_t)
OPVET_RAW_CASTS(f162s8, half, int8_t)
OPVET_RAW_CASTS(f162u8, half, uint8_t)
OPVET_RAW_CASTS(f162s16, half, int16_t)
OPVET_RAW_CASTS(f162s32, half, int32_t)
OPVET_RAW_CASTS(s162f16, int16_t, half)
OPVET_RAW_CASTS(s322f32, int32_t, float)

// In the order of ReduceOrder.
enum Order_t : uint8_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };

#define OPVET_RAW_EXTREME(name, Call)                                                             \
  template <typename T>                                                                           \
  void name(T* to, T* from, int64_t repeats, int32_t to_stride, int32_t block, int32_t repeat,    \
            Order_t order) {                                                                      \
    AscendC::Call<T, false>(OPVET_UB(to), OPVET_UB(from), OPVET_PRESET, to_stride, block, repeat, \
                            static_cast<AscendC::ReduceOrder>(order));                            \
  }
OPVET_RAW_EXTREME(vcmax, WholeReduceMax)
OPVET_RAW_EXTREME(vcmin, WholeReduceMin)

template <typename T>
void vcadd(T* to, T* from, int64_t repeats, int32_t to_stride, int32_t block, int32_t repeat,
           bool accumulates) {
  if (accumulates) opvet::sim::unsupported("vcadd into the accumulator");
  AscendC::WholeReduceSum<T, false>(OPVET_UB(to), OPVET_UB(from), OPVET_PRESET, to_stride, block, repeat);
}

template <typename T, typename U>
void vmla(T* to, U* left, U* right, OPVET_TWO_SOURCES) {
  AscendC::MulAddDst<T, U, false>(OPVET_UB(to), OPVET_UB(left), OPVET_UB(right), OPVET_PRESET,
                                  OPVET_TWO_STRIDES);
}
template <typename T, typename U>
void vaxpy(T* to, U* from, opvet::sim::ScalarOf<U> factor, OPVET_ONE_SOURCE) {
  AscendC::Axpy<T, U, false>(OPVET_UB(to), OPVET_UB(from), factor, OPVET_PRESET, OPVET_ONE_STRIDE);
}

#define OPVET_RAW_COMPARE(name, mode)                                                                   \
  template <typename T>                                                                                 \
  void vcmp_##name(T* left, T* right, OPVET_TWO_SOURCES) {                                              \
    opvet::sim::compare({"Compare"}, static_cast<opvet::sim::Comparison>(AscendC::CMPMODE::mode),       \
                        opvet::sim::repeated(OPVET_PRESET, false), nullptr,                             \
                        opvet::sim::first_source(OPVET_UB(left).view, OPVET_TWO_STRIDES),               \
                        opvet::sim::second_source(OPVET_UB(right).view, OPVET_TWO_STRIDES));            \
  }                                                                                                     \
  template <typename T>                                                                                 \
  void vcmpv_##name(uint8_t* bits, T* left, T* right, OPVET_TWO_SOURCES) {                              \
    AscendC::Compare<T, uint8_t, false>(OPVET_UB(bits), OPVET_UB(left), OPVET_UB(right),                \
                                        AscendC::CMPMODE::mode, OPVET_PRESET, OPVET_TWO_STRIDES);       \
  }                                                                                                     \
  template <typename T>                                                                                 \
  void vcmpvs_##name(uint8_t* bits, T* from, opvet::sim::ScalarOf<T> value, OPVET_ONE_SOURCE) {         \
    AscendC::Compares<T, uint8_t, false>(OPVET_UB(bits), OPVET_UB(from), value, AscendC::CMPMODE::mode, \
                                         OPVET_PRESET, OPVET_ONE_STRIDE);                               \
  }
OPVET_RAW_COMPARE(lt, LT)
OPVET_RAW_COMPARE(gt, GT)
OPVET_RAW_COMPARE(eq, EQ)
OPVET_RAW_COMPARE(le, LE)
OPVET_RAW_COMPARE(ge, GE)
OPVET_RAW_COMPARE(ne, NE)

inline void set_cmpmask(void* from) { AscendC::SetCmpMask(OPVET_UB(static_cast<uint8_t*>(from))); }

// In mode 1, `right` holds the bits.
template <typename T>
void vsel(T* to, T* left, void* right, OPVET_TWO_SOURCES, uint8_t mode = 0) {
  using AscendC::SELMODE;
  const AscendC::LocalTensor<T> other = OPVET_UB(static_cast<T*>(right));
  if (static_cast<SELMODE>(mode) == SELMODE::VSEL_TENSOR_SCALAR_MODE) {
    AscendC::Select(OPVET_UB(to), OPVET_UB(static_cast<uint8_t*>(right)), OPVET_UB(left), repeats,
                    OPVET_TWO_STRIDES);
  } else if (static_cast<SELMODE>(mode) == SELMODE::VSEL_CMPMASK_SPR) {
    AscendC::Select<T, SELMODE::VSEL_CMPMASK_SPR>(OPVET_UB(to), OPVET_UB(left), other, repeats,
                                                  OPVET_TWO_STRIDES);
  } else {
    AscendC::Select<T, SELMODE::VSEL_TENSOR_TENSOR_MODE>(OPVET_UB(to), OPVET_UB(left), other, repeats,
                                                         OPVET_TWO_STRIDES);
  }
}

template <typename T>
void vreducev2(T* to, T* from, std::decay_t<T*> bits, uint16_t repeats, uint8_t block, uint8_t pattern,
               uint16_t repeat, uint8_t bits_repeat) {
  const AscendC::LocalTensor<T> picks = OPVET_UB(bits);
  const uint32_t lanes = opvet::sim::lanes_of_counter_mask(256 / sizeof(T));
  opvet::sim::pack_picked({"GatherMask"},
                          {repeats, lanes, pattern, pattern == 0 ? &picks.view : nullptr, bits_repeat},
                          OPVET_UB(to).view, {OPVET_UB(from).view, block, repeat});
}
inline void set_atomic_add() { opvet::sim::set_atomic(opvet::sim::Combine::sum); }
inline void set_atomic_none() { AscendC::SetAtomicNone(); }
inline void set_atomic_f16() { AscendC::SetAtomicType<half>(); }
inline void set_atomic_f32() { AscendC::SetAtomicType<float>(); }
inline void set_atomic_s32() { AscendC::SetAtomicType<int32_t>(); }
inline int64_t get_rsvd_cnt() { return opvet::sim::last_kept_count(); }

// `source` is a pointer that was cut to 32 bits, which hold all of an address in the device's UB, or is such
// an address itself.
template <typename T>
void vgather(T* to, uint32_t* offsets, uint32_t source, uint16_t to_repeat, int64_t repeats) {
  const auto distance = static_cast<int32_t>(source - static_cast<uint32_t>(reinterpret_cast<uint64_t>(to)));
  const uint64_t near_target = reinterpret_cast<uint64_t>(to) + distance;
  T* const from = reinterpret_cast<T*>(source < opvet::sim::ub_bytes() ? source : near_target);
  opvet::sim::gather({"Gather"}, opvet::sim::repeated(OPVET_PRESET, false), {OPVET_UB(to).view, 1, to_repeat},
                     OPVET_UB(from).view, OPVET_UB(offsets).view, 0);
}

#define OPVET_RAW_COPY(name, to_tensor, from_tensor)                                                 \
  inline void name(void* to, const void* from, uint8_t /*stream*/, uint16_t bursts, uint16_t blocks, \
                   uint16_t gap, uint16_t to_gap) {                                                  \
    AscendC::DataCopy(opvet::sim::to_tensor(opvet::sim::as<uint8_t>(to)),                            \
                      opvet::sim::from_tensor(opvet::sim::as<uint8_t>(from)),                        \
                      AscendC::DataCopyParams(bursts, blocks, gap, to_gap));                         \
  }
OPVET_RAW_COPY(copy_gm_to_ubuf, local_tensor_at, global_tensor_at)
OPVET_RAW_COPY(copy_ubuf_to_gm, global_tensor_at, local_tensor_at)
OPVET_RAW_COPY(copy_ubuf_to_ubuf, local_tensor_at, local_tensor_at)

#define OPVET_RAW_PADDED_COPIES(bits)                                                                   \
  template <typename T = uint##bits##_t>                                                                \
  void copy_gm_to_ubuf_align_b##bits(void* to, const void* from, uint8_t /*stream*/, uint16_t bursts,   \
                                     uint32_t bytes, uint8_t left, uint8_t right, uint32_t gap,         \
                                     uint32_t to_gap) {                                                 \
    AscendC::DataCopyPad(OPVET_UB(opvet::sim::as<T>(to)),                                               \
                         opvet::sim::global_tensor_at(opvet::sim::as<T>(from)),                         \
                         AscendC::DataCopyExtParams(bursts, bytes, gap, to_gap, 0),                     \
                         AscendC::DataCopyPadExtParams<T>(false, left, right, 0));                      \
  }                                                                                                     \
  template <typename T = uint##bits##_t>                                                                \
  void copy_ubuf_to_gm_align_b##bits(void* to, const void* from, uint8_t /*stream*/, uint16_t bursts,   \
                                     uint32_t bytes, uint8_t /*left*/, uint8_t /*right*/, uint32_t gap, \
                                     uint32_t to_gap) {                                                 \
    AscendC::DataCopyPad(opvet::sim::global_tensor_at(opvet::sim::as<T>(to)),                           \
                         OPVET_UB(opvet::sim::as<T>(from)),                                             \
                         AscendC::DataCopyExtParams(bursts, bytes, gap, to_gap, 0));                    \
  }
OPVET_RAW_PADDED_COPIES(8)
OPVET_RAW_PADDED_COPIES(16)
OPVET_RAW_PADDED_COPIES(32)

#else

// Its strides are from one burst's start to the next, in bytes.
inline void copy_ubuf_to_gm_align_v2(void* to, const void* from, uint8_t /*stream*/, uint32_t bursts,
                                     uint32_t bytes, uint8_t /*cache*/, uint64_t to_stride, uint32_t stride) {
  const int64_t padded = AscendC::AlignUp(bytes, 32);
  if (bursts > 1 && (stride % 32 != 0 || stride < padded || to_stride < bytes))
    opvet::sim::unsupported("copy_ubuf_to_gm_align_v2 of bursts that are packed or overlap");
  AscendC::DataCopyPad(opvet::sim::global_tensor_at(opvet::sim::as<uint8_t>(to)),
                       OPVET_UB(opvet::sim::as<uint8_t>(from)),
                       AscendC::DataCopyExtParams(bursts, bytes, bursts > 1 ? (stride - padded) / 32 : 0,
                                                  bursts > 1 ? to_stride - bytes : 0, 0));
}

#endif
// NOLINTEND(bugprone-macro-parentheses)
