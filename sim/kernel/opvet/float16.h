#pragma once

// The 16-bit floats, and rounding to any narrow float, for kernels and for the simulator alike.

#include <cstdint>
#include <type_traits>

#include "chip_element.h"

namespace opvet::sim {

// Whether a magnitude that was cut short goes up by one unit. `half_unit` is the tie's value of `rest`.
constexpr bool rounds_up(Rounding mode, bool negative, bool odd, std::uint64_t rest,
                         std::uint64_t half_unit) {
  switch (mode) {
    case Rounding::down: return negative && rest != 0;
    case Rounding::up: return !negative && rest != 0;
    case Rounding::nearest_away: return rest >= half_unit;
    case Rounding::toward_zero: return false;
    case Rounding::odd: return !odd && rest != 0;
    default: return rest > half_unit || (rest == half_unit && odd);
  }
}

template <int ExponentBits, int FractionBits>
struct FloatFormat {
  static constexpr int kBias = (1 << (ExponentBits - 1)) - 1;
  static constexpr std::uint64_t kSign = std::uint64_t{1} << (ExponentBits + FractionBits);
  static constexpr std::uint64_t kInfinity = kSign - (std::uint64_t{1} << FractionBits);

  // The bits nearest to magnitude * 2^exponent.
  static constexpr std::uint64_t encode(bool negative, std::uint64_t magnitude, int exponent, Rounding mode) {
    const std::uint64_t sign = negative ? kSign : 0;
    if (magnitude == 0) return sign;
    const int leading = 63 - __builtin_clzll(magnitude) + exponent;
    const int scale = leading > 1 - kBias ? leading : 1 - kBias;
    const int dropped = scale - FractionBits - exponent;
    std::uint64_t kept = 0;
    if (dropped <= 0) {
      kept = magnitude << -dropped;
    } else if (dropped > 63) {
      kept = rounds_up(mode, negative, false, 1, 2);
    } else {
      const std::uint64_t unit = std::uint64_t{1} << dropped;
      kept = magnitude >> dropped;
      kept += rounds_up(mode, negative, (kept & 1) != 0, magnitude & (unit - 1), unit / 2);
    }
    const std::uint64_t bits = (static_cast<std::uint64_t>(scale + kBias - 1) << FractionBits) + kept;
    if (bits < kInfinity) return sign | bits;
    return sign | (rounds_up(mode, negative, true, 2, 1) ? kInfinity : kInfinity - 1);
  }

  static constexpr std::uint64_t encode(double value, Rounding mode = Rounding::nearest_even) {
    constexpr std::uint64_t kOne = std::uint64_t{1} << 52;
    const auto bits = __builtin_bit_cast(std::uint64_t, value);
    const bool negative = (bits >> 63) != 0;
    const int field = static_cast<int>(bits >> 52) & 0x7ff;
    const std::uint64_t fraction = bits & (kOne - 1);
    if constexpr (FractionBits < 52) {
      // The usual case, a normal number to nearest. A carry out of the fraction raises the exponent.
      if (mode == Rounding::nearest_even && field > 1023 - kBias && field <= 1023 + kBias) {
        constexpr int kDropped = 52 - FractionBits;
        const std::uint64_t rebased = (static_cast<std::uint64_t>(field - 1023 + kBias) << 52) | fraction;
        return (negative ? kSign : 0) |
               ((rebased + (kOne >> (FractionBits + 1)) - 1 + ((rebased >> kDropped) & 1)) >> kDropped);
      }
    }
    if (field == 0x7ff) {
      return (negative ? kSign : 0) | kInfinity |
             (fraction != 0 ? std::uint64_t{1} << (FractionBits - 1) : 0);
    }
    return field == 0 ? encode(negative, fraction, -1074, mode)
                      : encode(negative, fraction | kOne, field - 1075, mode);
  }
};

template <int ExponentBits>
struct Float16 {
  using Format = FloatFormat<ExponentBits, 15 - ExponentBits>;

  Float16() = default;
  template <typename T, std::enable_if_t<std::is_arithmetic_v<T> || std::is_enum_v<T>, int> = 0>
  constexpr Float16(T value) : bits(static_cast<std::uint16_t>(Format::encode(static_cast<double>(value)))) {}
  template <int OtherBits>
  constexpr Float16(Float16<OtherBits> value) : Float16(static_cast<float>(value)) {}

  constexpr operator float() const {
    const std::uint32_t word = bits;
    if constexpr (ExponentBits == 8) {
      return __builtin_bit_cast(float, word << 16);
    } else {
      const std::uint32_t shifted = (word & 0x7fff) << 13;
      const float magnitude = (word & 0x7c00) == 0x7c00 ? __builtin_bit_cast(float, shifted | 0x7f800000)
                              : (word & 0x7c00) == 0    ? static_cast<float>(word & 0x3ff) * 0x1p-24F
                                                        : __builtin_bit_cast(float, shifted + (112U << 23));
      return (word & 0x8000) != 0 ? -magnitude : magnitude;
    }
  }

  // The device's types are built in, so they may be volatile. Templates keep this one trivial to copy.
  template <typename = void>
  Float16(const volatile Float16& other) : bits(other.bits) {}
  template <typename = void>
  void operator=(Float16 other) volatile {  // NOLINT(misc-unconventional-assign-operator)
    bits = other.bits;
  }
  operator float() const volatile { return Float16(*this); }
  void operator+=(float other) volatile { *this = Float16(*this) += other; }

  constexpr Float16 operator-() const { return -static_cast<float>(*this); }
  constexpr Float16& operator+=(float other) { return *this = static_cast<float>(*this) + other; }
  constexpr Float16& operator-=(float other) { return *this = static_cast<float>(*this) - other; }
  constexpr Float16& operator*=(float other) { return *this = static_cast<float>(*this) * other; }
  constexpr Float16& operator/=(float other) { return *this = static_cast<float>(*this) / other; }

  std::uint16_t bits;
};

// Two operands of one type give that type; mixed ones go through float.
template <int Bits>
constexpr Float16<Bits> operator+(Float16<Bits> left, Float16<Bits> right) {
  return left += right;
}
template <int Bits>
constexpr Float16<Bits> operator-(Float16<Bits> left, Float16<Bits> right) {
  return left -= right;
}
template <int Bits>
constexpr Float16<Bits> operator*(Float16<Bits> left, Float16<Bits> right) {
  return left *= right;
}
template <int Bits>
constexpr Float16<Bits> operator/(Float16<Bits> left, Float16<Bits> right) {
  return left /= right;
}

// Put before both sides of a choice between a 16-bit float and another number, which is otherwise ambiguous.
struct Widened {
  // NOLINTBEGIN(misc-unconventional-assign-operator)
  template <typename T>
  constexpr T operator=(T value) const {
    return value;
  }
  template <int Bits>
  constexpr float operator=(Float16<Bits> value) const {
    return value;
  }
  // NOLINTEND(misc-unconventional-assign-operator)
};

using Half = Float16<5>;
using Bfloat16 = Float16<8>;

}  // namespace opvet::sim
