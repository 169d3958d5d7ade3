#pragma once

// 4:2 sparse factors. Of each four numbers along k two are kept, and each of those has two bits that say
// where it stood.

#include "chip/cube/matrix.h"

namespace opvet::sim {

inline constexpr std::int64_t kKeptForAnIndexByte = 4;
// A fractal of kept numbers has one of their indices, with rows of so many bytes.
inline constexpr std::int64_t kIndexRowBytes = kBlock / kKeptForAnIndexByte;

// Those of a factor in L0B lie in a memory of their own, at an address that follows from the factor's.
inline Place indices_of(const Local& factor) {
  return place_of(
      {{Type::uint8, 1}, kAnyBuffer, factor.address / kKeptForAnIndexByte, 0, Space::l0b_indices});
}

// Each row of `kept`, with its zeros put back.
Matrix with_zeros(const Matrix& kept, const Matrix& indices);

}  // namespace opvet::sim
