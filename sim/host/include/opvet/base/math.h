#pragma once

// Tilings of empty tensors rely on what these give for a divisor of 0.

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace Ops::Base {

template <class T>
using IfInteger = std::enable_if_t<std::is_integral_v<T>, T>;

template <class T>
constexpr IfInteger<T> FloorDiv(T value, T divisor) {
  return divisor == 0 ? value : value / divisor;
}

template <class T>
constexpr IfInteger<T> CeilDiv(T value, T divisor) {
  if (divisor == 0) return value;
  const bool inexact = value % divisor != 0 && (value > 0) == (divisor > 0);
  return value / divisor + (inexact ? 1 : 0);
}

// It saturates.
template <class T>
constexpr IfInteger<T> CeilAlign(T value, T unit) {
  T aligned = 0;
  return __builtin_mul_overflow(Base::CeilDiv(value, unit), unit, &aligned) ? std::numeric_limits<T>::max()
                                                                            : aligned;
}

template <class T>
constexpr IfInteger<T> FloorAlign(T value, T unit) {
  return unit == 0 ? 0 : value / unit * unit;
}

template <class T>
std::enable_if_t<std::is_floating_point_v<T>, bool> IsFloatEqual(T left, T right) {
  return left == right || std::abs(left - right) <= std::numeric_limits<T>::epsilon();
}

// The greatest power of two up to `number`, and 1 for 0.
uint64_t LastPow2(uint64_t number);

struct SplitResult {
  int32_t splitCount = 0;
  int64_t splitFactor = 0;  // The length of each part but the last.
  int64_t splitTailFactor = 0;
};
bool SplitIntoEqualByParts(int64_t length, int32_t parts, SplitResult& result);
bool SplitIntoEqualByFactor(int64_t length, int32_t factor, SplitResult& result);

}  // namespace Ops::Base
