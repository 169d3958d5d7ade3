#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "tensor/convert.h"

namespace opvet {

// The spacing and the range of a dtype's values, cheap enough to ask about at every element.
struct Grid {
  static constexpr std::uint64_t kExponentBits = 0x7FF0000000000000;

  explicit Grid(DType of) : dtype(real_part(of)) {
    const DTypeInfo& type = info(dtype);
    highest = static_cast<double>(type.highest);
    if (!is_floating(dtype)) return;
    uneven = dtype == DType::hifloat8 || dtype == DType::hifloat4;
    relative_step = std::ldexp(1.0, 1 - type.precision);
    least_normal = std::ldexp(1.0, type.min_exponent);
    least_step = least_normal * relative_step;
    overflow = highest + ulp(highest) / 2;
  }

  double ulp(double magnitude) const {
    if (uneven) return opvet::ulp(dtype, magnitude);
    const auto power = std::bit_cast<std::uint64_t>(std::min(highest, magnitude)) & kExponentBits;
    return std::max(std::bit_cast<double>(power) * relative_step, least_step);
  }

  // The largest relative error of one rounding.
  double roundoff() const { return relative_step / 2; }

  DType dtype;
  bool uneven = false;  // Its precision varies with the exponent.
  double relative_step = 0;
  double least_normal = 0;
  double least_step = 1;
  double highest = 0;
  double overflow = INFINITY;  // Magnitudes from here on round out of range.
};

}  // namespace opvet
