#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "judge/measure/measure.h"
#include "judge/measure/pairs.h"
#include "tensor/guarded.h"

namespace opvet {

// Everything that the second pass learns about a failing output.
struct Autopsy {
  std::int64_t wrong = 0;
  std::int64_t nonfinite = 0;  // Wrong ones where a side is NaN or infinite.
  std::int64_t unwritten = 0;  // Wrong ones that hold the fill.
  std::string where;           // Both are empty when no pattern holds.
  std::string how;
  std::string worst;  // "at [0, 7]: got 1, expected 2 (allowed error 0.001)"
  ErrorPicture picture;
};

Autopsy examine(const PairReader& pairs, const Allowance& allowed, std::optional<Fill> fill = std::nullopt);

// How many are wrong, where, how, and the worst of them.
std::string summary(const Autopsy& autopsy, std::int64_t elements);

// What the positions of the wrong elements have in common, if chance would not explain it.
std::string describe_places(const Shape& shape, const std::vector<bool>& wrong);

inline constexpr const char* kWrongSign = "they have the wrong sign";

// What their values have in common. `sample` holds some of the wrong pairs, and `allowed` their allowances.
std::string describe_values(const PairReader& pairs, const std::vector<Pair>& sample,
                            const std::vector<double>& allowed);

}  // namespace opvet
