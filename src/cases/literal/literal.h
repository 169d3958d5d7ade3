#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "cases/literal/value.h"

namespace opvet {

inline constexpr std::size_t kMaxCellBytes = std::size_t{1} << 20;
inline constexpr std::size_t kMaxCellValues = 1'000'000;
inline constexpr std::size_t kMaxDictEntries = 1024;
inline constexpr int kMaxNesting = 64;

// What `-0` means. In ranges and attributes, TTK takes it for the float.
enum class MinusZero : std::uint8_t { integer, real };

// Evaluates a cell: Python literals and arithmetic, `inf` and `nan`, and calls of float, int, bool, str,
// tuple, list, set and complex. Throws Error, saying what is wrong and at which character.
Value parse_literal(std::string_view text, MinusZero minus_zero = MinusZero::integer);

// One value of a JSON file, which starts in `first_line`. The same grammar serves, since case files written
// by Python hold NaN, Infinity and long integers, which JSON libraries refuse or round. Throws Error.
Value parse_json(std::string_view text, std::size_t first_line);

}  // namespace opvet
