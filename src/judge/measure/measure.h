#pragma once

#include <cstdint>
#include <limits>

#include "tensor/tensor.h"

namespace opvet {

// What one fused pass learns about two tensors. Sums and extremes cover the pairs where both are finite.
// Complex numbers count by their modulus.
struct Measures {
  std::int64_t elements = 0;
  std::int64_t finite_pairs = 0;
  std::int64_t actual_nonfinite = 0;
  std::int64_t expected_nonfinite = 0;
  std::int64_t nonfinite_mismatches = 0;  // Neither both NaN nor both the same infinity.
  double max_abs_error = 0;
  double max_rel_error = 0;  // Of |a - e| / (|e| + MeasureOptions::relative_floor); 0 / 0 is 0.
  double max_abs_expected = 0;
  double sum_squared_error = 0;
  double sum_squared_actual = 0;
  double sum_squared_expected = 0;
  double dot = 0;
  std::int64_t within_thousandth = 0;  // Relative error under 0.001.
  std::int64_t within_five_thousandths = 0;
  std::int64_t outside = 0;  // Off by more than atol + rtol * |e|.

  // Only with MeasureOptions::detailed.
  double sum_rel_error = 0;
  double expected_at_max_error = 0;  // |e| at the first element with the largest error.

  // Only with MeasureOptions::in_ulps. Errors are in ULPs of the actual dtype.
  double max_ulps = 0;
  std::int64_t inexact = 0;
  std::int64_t halfway = 0;  // Off by exactly half an ULP.
  double lean_outward = 0;   // The sum of errors, each cut to 2 ULPs, counted away from zero.
  double lean_upward = 0;    // The same, counted toward +infinity.
  std::int64_t wrong_zero_signs = 0;
};

struct MeasureOptions {
  double relative_floor = 0;
  double zero_floor = 0;  // Stands in for a divisor of zero in the relative error.
  double atol = std::numeric_limits<double>::infinity();
  double rtol = 0;
  bool detailed = false;
  bool in_ulps = false;
  // An expected value too large for the actual dtype agrees with its infinity.
  bool imitate_overflow = false;
  int threads = 1;
};

// Same element count; any dtypes and layouts. The result does not depend on the thread count.
Measures measure(const Tensor& actual, const Tensor& expected, const MeasureOptions& options = {});

}  // namespace opvet
