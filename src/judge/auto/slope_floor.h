// A lower bound on an output's slopes that costs one run of the reference or none. A large sum of products
// that is right passes on that alone.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "judge/judge.h"

namespace opvet {

// The output is seen as rows. An element's slope is at least its row's number times its column's.
struct SlopeFloor {
  std::int64_t terms = 1;
  std::vector<double> rows;
  std::vector<double> columns;  // At most 1.

  double at(std::int64_t flat) const {
    const auto width = std::ssize(columns);
    return rows.empty() ? 0 : rows[flat / width] * columns[flat % width];
  }

  // Whether all values are finite, and each error is within these shares of its result and of its slope.
  bool bounds_errors(const OutputEvidence& output, double of_result, double of_slope, int threads) const;
};

// Nothing for a case that is small, or whose elements do not share their inputs.
std::optional<SlopeFloor> find_slope_floor(const Evidence& evidence, std::size_t output, int threads);

}  // namespace opvet
