#pragma once

// The types of 8 bits and fewer that C++ lacks, and complex numbers.

#include <cstdint>
#include <type_traits>

#include "chip_element.h"
#include "float16.h"

namespace opvet::sim {

// As a scalar, a pair of 4-bit floats stands for the first of them.
template <Type Code>
struct NarrowFloat {
  NarrowFloat() = default;
  template <typename T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
  constexpr NarrowFloat(T value) : bits(value == 0 ? 0 : encode_narrow(Code, static_cast<double>(value))) {}
  template <int Bits>
  constexpr NarrowFloat(Float16<Bits> value) : NarrowFloat(static_cast<float>(value)) {}

  template <typename = void>
  NarrowFloat(const volatile NarrowFloat& other) : bits(other.bits) {}
  template <typename = void>
  void operator=(NarrowFloat other) volatile {  // NOLINT(misc-unconventional-assign-operator)
    bits = other.bits;
  }

  operator float() const { return decode_narrow(Code, Code > Type::hifloat8 ? bits & 0xf : bits); }

  std::uint8_t bits;
};

// A tensor of these has 8 / Bits of them in each byte.
template <int Bits>
struct SmallInteger {
  SmallInteger() = default;
  constexpr SmallInteger(int value) : bits(value & ((1 << Bits) - 1)) {}
  constexpr operator int() const { return Bits == 4 ? (bits ^ 8) - 8 : bits; }

  std::uint8_t bits;
};

}  // namespace opvet::sim

using hifloat8_t = opvet::sim::NarrowFloat<opvet::sim::Type::hifloat8>;
using fp8_e4m3fn_t = opvet::sim::NarrowFloat<opvet::sim::Type::float8_e4m3>;
using fp8_e5m2_t = opvet::sim::NarrowFloat<opvet::sim::Type::float8_e5m2>;
using fp8_e8m0_t = opvet::sim::NarrowFloat<opvet::sim::Type::float8_e8m0>;
using fp4x2_e2m1_t = opvet::sim::NarrowFloat<opvet::sim::Type::float4_e2m1>;
using fp4x2_e1m2_t = opvet::sim::NarrowFloat<opvet::sim::Type::float4_e1m2>;
using float8_e4m3_t = fp8_e4m3fn_t;
using float8_e5m2_t = fp8_e5m2_t;
using float8_e8m0_t = fp8_e8m0_t;
using float4_e2m1x2_t = fp4x2_e2m1_t;
using float4_e1m2x2_t = fp4x2_e1m2_t;
using int4x2_t = opvet::sim::SmallInteger<8>;
using int4b_t = opvet::sim::SmallInteger<4>;
using uint1b_t = opvet::sim::SmallInteger<1>;

namespace AscendC {

using ::fp4x2_e1m2_t, ::fp4x2_e2m1_t, ::fp8_e4m3fn_t, ::fp8_e5m2_t, ::fp8_e8m0_t, ::hifloat8_t;
using ::int4b_t, ::int4x2_t, ::uint1b_t;

template <typename T>
struct Complex {
  using EleType = T;

  constexpr Complex() : real(0), imag(0) {}
  constexpr Complex(T real_part, T imaginary_part) : real(real_part), imag(imaginary_part) {}
  template <typename U, std::enable_if_t<std::is_constructible_v<T, U>, int> = 0>
  constexpr Complex(U real_part) : real(static_cast<T>(real_part)), imag(0) {}

  constexpr bool operator==(const Complex& other) const { return real == other.real && imag == other.imag; }
  constexpr bool operator!=(const Complex& other) const { return !(*this == other); }

  T real;
  T imag;
};

}  // namespace AscendC

// Kernels for Ascend910B may give these names to types of their own.
#if __NPU_ARCH__ != 2201
using complex32 = AscendC::Complex<opvet::sim::Half>;
using complex64 = AscendC::Complex<float>;
#endif

namespace opvet::sim {

template <typename T>
inline constexpr Type kNarrowType = std::is_same_v<T, AscendC::Complex<Half>>    ? Type::complex32
                                    : std::is_same_v<T, AscendC::Complex<float>> ? Type::complex64
                                    : std::is_same_v<T, int4b_t> || std::is_same_v<T, int4x2_t> ? Type::int4
                                                                                                : Type::other;
template <Type Code>
inline constexpr Type kNarrowType<NarrowFloat<Code>> = Code;

// Tensors count the 4-bit types, all but int4x2_t, by the number and not by the pair.
template <typename T>
inline constexpr unsigned kNumbersInElement =
    std::is_same_v<T, int4b_t> || std::is_same_v<T, fp4x2_e2m1_t> || std::is_same_v<T, fp4x2_e1m2_t> ? 2 : 1;

}  // namespace opvet::sim
