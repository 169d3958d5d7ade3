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
  other,  // Can be moved, but not computed on.
};

struct Element {
  Type type = Type::other;
  std::uint8_t bytes = 1;
};

// In the order of RoundMode.
enum class Rounding : std::uint8_t { none, nearest_even, down, up, nearest_away, toward_zero, odd, hybrid };

}  // namespace opvet::sim
#pragma GCC visibility pop
