#pragma once

// The types that the chip computes on.

#include <cstdint>

#pragma GCC visibility push(default)
namespace opvet::sim {

enum class Type : std::uint8_t {
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
  float16,
  bfloat16,
  float32,
  float64,
  float8_e4m3,
  float8_e5m2,
  float8_e8m0,
  hifloat8,
  float4_e2m1,  // An element of a 4-bit type is a byte that holds two numbers, the first in its low bits.
  float4_e1m2,
  int4,
  complex32,
  complex64,
  other,  // Can be moved, but not computed on.
};

struct Element {
  Type type = Type::other;
  std::uint8_t bytes = 1;
};

// In the order of RoundMode.
enum class Rounding : std::uint8_t { none, nearest_even, down, up, nearest_away, toward_zero, odd, hybrid };

// For the floats of 8 bits and fewer.
float decode_narrow(Type type, std::uint8_t bits);
std::uint8_t encode_narrow(Type type, double value);

}  // namespace opvet::sim
#pragma GCC visibility pop
