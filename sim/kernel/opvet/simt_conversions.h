#pragma once

// The conversions of SIMT threads, such as __float2half_rn: a name for each pair of types and each rounding.

#include "chip_threads.h"
#include "lanes.h"

OPVET_BEGIN_UNCHECKED
namespace opvet::sim {

// From a float type to itself, it rounds to a whole number.
template <typename To, typename From>
To converted(From value, Rounding mode, bool saturates = false) {
  To result;
  convert_in_thread(kElement<From>, &value, kElement<To>, &result, mode, saturates);
  return result;
}

}  // namespace opvet::sim

// Calls make(suffix, rounding, ...) for each.
#define OPVET_EACH_ROUNDING(make, ...)                                                                  \
  make(_rn, nearest_even, __VA_ARGS__) make(_rz, toward_zero, __VA_ARGS__) make(_rd, down, __VA_ARGS__) \
      make(_ru, up, __VA_ARGS__) make(_rna, nearest_away, __VA_ARGS__)
#define OPVET_CONVERSION(suffix, mode, name, From, To)                         \
  inline To name##suffix(From value) {                                         \
    return opvet::sim::converted<To>(value, opvet::sim::Rounding::mode);       \
  }                                                                            \
  inline To name##suffix##_sat(From value) {                                   \
    return opvet::sim::converted<To>(value, opvet::sim::Rounding::mode, true); \
  }
#define OPVET_CONVERSIONS(from, From, to, To) OPVET_EACH_ROUNDING(OPVET_CONVERSION, __##from##2##to, From, To)
#define OPVET_BOTH_WAYS(first, First, second, Second) \
  OPVET_CONVERSIONS(first, First, second, Second) OPVET_CONVERSIONS(second, Second, first, First)
#define OPVET_CONVERSIONS_OF(name, Type)      \
  OPVET_CONVERSIONS(name, Type, name, Type)   \
  OPVET_BOTH_WAYS(name, Type, int, int32_t)   \
  OPVET_BOTH_WAYS(name, Type, uint, uint32_t) \
  OPVET_BOTH_WAYS(name, Type, ll, int64_t)    \
  OPVET_BOTH_WAYS(name, Type, ull, uint64_t)

OPVET_CONVERSIONS_OF(float, float)
OPVET_CONVERSIONS_OF(half, half)
OPVET_CONVERSIONS_OF(bfloat16, bfloat16_t)
OPVET_BOTH_WAYS(half, half, bfloat16, bfloat16_t)
OPVET_CONVERSIONS(float, float, half, half)
OPVET_CONVERSIONS(float, float, bfloat16, bfloat16_t)
OPVET_CONVERSION(_ro, odd, __float2half, float, half)

#undef OPVET_CONVERSIONS_OF
#undef OPVET_BOTH_WAYS
#undef OPVET_CONVERSIONS
#undef OPVET_CONVERSION

inline half __float2half(float value) { return value; }
inline float __half2float(half value) { return value; }
inline bfloat16_t __float2bfloat16(float value) { return value; }
inline float __bfloat162float(bfloat16_t value) { return value; }

inline float __int_as_float(int32_t bits) { return __builtin_bit_cast(float, bits); }
inline float __uint_as_float(uint32_t bits) { return __builtin_bit_cast(float, bits); }
inline int32_t __float_as_int(float value) { return __builtin_bit_cast(int32_t, value); }
inline uint32_t __float_as_uint(float value) { return __builtin_bit_cast(uint32_t, value); }
inline half __ushort_as_half(uint16_t bits) { return __builtin_bit_cast(half, bits); }
inline bfloat16_t __ushort_as_bfloat16(uint16_t bits) { return __builtin_bit_cast(bfloat16_t, bits); }

namespace AscendC::Simt {

enum class SatMode : uint8_t { NO_SAT, SAT };

template <typename To, typename From, RoundMode Mode, SatMode Saturation = SatMode::NO_SAT>
To Cast(From value) {
  using opvet::sim::Rounding;
  constexpr Rounding kMode = Mode == RoundMode::CAST_EVEN   ? Rounding::nearest_even
                             : Mode == RoundMode::CAST_ZERO ? Rounding::toward_zero
                                                            : static_cast<Rounding>(Mode);
  return opvet::sim::converted<To>(value, kMode, Saturation == SatMode::SAT);
}

}  // namespace AscendC::Simt
OPVET_END_UNCHECKED

#define ASCRT_INF_FP16 __ushort_as_half(0x7c00)
#define ASCRT_NAN_FP16 __ushort_as_half(0x7fff)
#define ASCRT_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define ASCRT_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define ASCRT_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define ASCRT_ZERO_FP16 __ushort_as_half(0x0000)
#define ASCRT_ONE_FP16 __ushort_as_half(0x3c00)
#define ASCRT_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define ASCRT_NAN_BF16 __ushort_as_bfloat16(0x7fff)
#define ASCRT_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define ASCRT_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define ASCRT_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define ASCRT_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define ASCRT_ONE_BF16 __ushort_as_bfloat16(0x3f80)
