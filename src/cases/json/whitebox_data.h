#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "cases/case.h"

namespace opvet::whitebox {

inline constexpr std::array<std::string_view, 9> kRanges = {
    "normal", "zero", "extreme", "negative", "tiny_pos", "all_ones", "near_zero", "with_inf", "with_nan"};

// The values for which an operator is defined.
struct Domain {
  enum class Kind : std::uint8_t { positive, non_negative, non_zero, range, any };
  Kind kind = Kind::any;
  std::optional<double> min;
  std::optional<double> max;

  // Whether the high set gives an input of this domain that data range.
  bool allows(std::string_view data_range) const;
};

// Both throw Error, with the nearest valid word.
Domain parse_domain(const Value& written);
DataSpec data_for(std::string_view range, const Domain& domain, DType dtype);

}  // namespace opvet::whitebox
