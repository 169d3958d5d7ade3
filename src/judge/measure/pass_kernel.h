#pragma once

#include <cstddef>

#include "judge/measure/grid.h"
#include "judge/measure/measure.h"
#include "judge/measure/sieve.h"

namespace opvet {

// The vector loops of the fused pass. Each reads one block whose length is a multiple of kLaneMultiple; pairs
// of zeros may pad it. They count the elements beyond each relative error into `within_*`, and leave the
// element counts alone.
inline constexpr std::size_t kLaneMultiple = 64;

// Works in float32, straight from memory, on float32, float16 and bfloat16; with `in_ulps`, the expected
// values may be float64. False, with `block` spoilt, when that is not enough: other dtypes, a value that is
// not finite, extreme or outside the tolerance, or unlike tensors.
bool measure_floats(DType actual_dtype, const void* actual, DType expected_dtype, const void* expected,
                    std::size_t count, const MeasureOptions& options, Measures& block);

// False, with `block` spoilt, when a value or a sum is not finite.
bool measure_doubles(const double* actual, const double* expected, std::size_t count,
                     const MeasureOptions& options, Measures& block);

// Finite values only.
void measure_ulps(const double* actual, const double* expected, std::size_t count, const Grid& grid,
                  Measures& block);

// Sieve's loops. False when a value is not finite, or an error lies within the slack.
bool sift_values(const double* actual, const double* expected, const double* extras, const LinearTerms& terms,
                 const Grid& grid, double notable_excess, Sieve::Bits& wrong, Sieve::Bits& notable);
void count_ulps(const double* actual, const double* expected, const Grid& grid, UlpHistogram& histogram);

}  // namespace opvet
