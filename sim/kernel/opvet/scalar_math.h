#pragma once

// What the scalar unit computes by itself: counts of bits, conversions and the limits of types.

#include "elementwise.h"

namespace opvet::sim {

template <typename T>
constexpr T from_bits(std::uint64_t bits) {
  using Bits =
      std::conditional_t<sizeof(T) == 8, std::uint64_t,
                         std::conditional_t<sizeof(T) == 4, std::uint32_t,
                                            std::conditional_t<sizeof(T) == 2, std::uint16_t, std::uint8_t>>>;
  return __builtin_bit_cast(T, static_cast<Bits>(bits));
}

}  // namespace opvet::sim

namespace AscendC {

template <int Bit>
int64_t GetBitCount(uint64_t value) {
  return __builtin_popcountll(Bit == 1 ? value : ~value);
}
template <int Bit>
int64_t GetSFFValue(uint64_t value) {
  return __builtin_ffsll(static_cast<int64_t>(Bit == 1 ? value : ~value)) - 1;
}
inline int64_t CountLeadingZero(uint64_t value) { return value == 0 ? 64 : __builtin_clzll(value); }
inline int64_t CountBitsCntSameAsSignBit(int64_t value) {
  return value == 0 || value == -1 ? -1 : __builtin_clrsbll(value);
}

template <typename From, typename To, RoundMode Mode>
To Cast(From value) {
  return opvet::sim::from_bits<To>(
      opvet::sim::convert_scalar({"Cast"}, static_cast<opvet::sim::Rounding>(Mode), opvet::sim::kElement<To>,
                                 opvet::sim::scalar(value)));
}
template <typename From, typename To = float, typename = std::enable_if_t<std::is_class_v<From>>>
To Cast(From value) {
  return static_cast<To>(value);
}
inline bfloat16_t Cast(const float& value) { return value; }

// The earlier names of the same calls.
template <int Bit>
int64_t ScalarGetCountOfValue(uint64_t value) {
  return GetBitCount<Bit>(value);
}
template <int Bit>
int64_t ScalarGetSFFValue(uint64_t value) {
  return GetSFFValue<Bit>(value);
}
inline int64_t ScalarCountLeadingZero(uint64_t value) { return CountLeadingZero(value); }
template <typename From, typename To, RoundMode Mode>
To ScalarCast(From value) {
  return Cast<From, To, Mode>(value);
}

template <typename T>
class NumericLimits {
  static constexpr int kBits = 8 * sizeof(T);
  static constexpr int kFractionBits = kBits == 64 ? 52 : kBits == 32 ? 23 : std::is_same_v<T, half> ? 10 : 7;
  static constexpr uint64_t kSign = uint64_t{1} << (kBits - 1);
  static constexpr uint64_t kLeastNormal = uint64_t{1} << kFractionBits;
  static constexpr uint64_t kInfinity = kSign - kLeastNormal;
  static constexpr bool kIsWhole = std::is_integral_v<T>;
  static constexpr uint64_t kLeastWhole = std::is_signed_v<T> ? kSign : 0;

 public:
#define OPVET_LIMIT(Name, exists, bits)                     \
  static constexpr T Name() {                               \
    static_assert(exists, "an integer type has no " #Name); \
    return opvet::sim::from_bits<T>(bits);                  \
  }                                                         \
  static void Name(const LocalTensor<T>& to, uint32_t count) { Duplicate(to, Name(), count); }
  OPVET_LIMIT(Max, kBits > 0, (kIsWhole ? kLeastWhole : kInfinity) - 1)
  OPVET_LIMIT(Min, kBits > 0, kIsWhole ? kLeastWhole : kLeastNormal)
  OPVET_LIMIT(Lowest, kBits > 0, kIsWhole ? kLeastWhole : kSign | (kInfinity - 1))
  OPVET_LIMIT(Infinity, !kIsWhole, kInfinity)
  OPVET_LIMIT(NegativeInfinity, !kIsWhole, kSign | kInfinity)
  OPVET_LIMIT(QuietNaN, !kIsWhole, kInfinity | kLeastNormal / 2)
  OPVET_LIMIT(SignalingNaN, !kIsWhole, kInfinity | kLeastNormal / 4)
  OPVET_LIMIT(DeNormMin, !kIsWhole, 1)
#undef OPVET_LIMIT
};

}  // namespace AscendC

// The compiler's own names for the counts of bits.
inline int64_t clz(uint64_t value) { return AscendC::CountLeadingZero(value); }
inline int64_t bcnt0(uint64_t value) { return AscendC::GetBitCount<0>(value); }
inline int64_t bcnt1(uint64_t value) { return AscendC::GetBitCount<1>(value); }
inline int64_t sff0(uint64_t value) { return AscendC::GetSFFValue<0>(value); }
inline int64_t sff1(uint64_t value) { return AscendC::GetSFFValue<1>(value); }
