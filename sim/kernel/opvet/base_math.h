#pragma once

namespace Ops::Base {

template <typename T>
constexpr T FloorDiv(T value, T divisor) {
  return divisor == 0 ? value : value / divisor;
}
template <typename T>
constexpr T CeilDiv(T value, T divisor) {
  return divisor == 0 ? value : value / divisor + (value % divisor > 0);
}
template <typename T>
constexpr T FloorAlign(T value, T unit) {
  return Base::FloorDiv(value, unit) * unit;
}
template <typename T>
constexpr T CeilAlign(T value, T unit) {
  return Base::CeilDiv(value, unit) * unit;
}

}  // namespace Ops::Base
