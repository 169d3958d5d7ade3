#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "judge/measure/measure.h"

namespace opvet {

// How far a target's value is from the bench's. All but `absolute` and `scale` are relative.
struct Distance {
  double overall = 0;          // Of the whole tensor, by the L2 norm.
  double typical = 0;          // With each element weighted alike, so that a few huge ones hide nothing.
  double spike = 0;            // Of the worst element, against its own size plus `scale`.
  double gain = 0;             // The part of `typical` that is a common factor.
  double absolute = 0;         // The L2 norm of the difference.
  double scale = 0;            // The root mean square of the bench's elements.
  std::int64_t nonfinite = 0;  // Elements that are NaN or infinite on one side, or in different ways.
  bool gated = false;  // Many of the bench's elements are zero, as the gradient of `relu` leaves them.

  double level() const { return std::max(overall, typical); }
  bool zero() const { return level() == 0 && nonfinite == 0; }
};

// Attention masks are "the lowest number of the dtype", or minus infinity, and so differ between precisions.
inline bool is_mask(double value) { return value <= -1e8 || (value <= -65000 && value >= -66000); }

// From the fused pass and a sample. Reads the tensors again only where they hold masks or outliers. Without
// `masks`, hugely negative values count like any others.
Distance distance_between(const Tensor& actual, const Tensor& expected, const Measures& measures, bool masks);

struct Summary {
  std::optional<double> max, min, mean, norm;
};
// A lower bound, where only these are known of two tensors.
Distance distance_between(const Summary& actual, const Summary& expected, std::int64_t elements, bool masks);

// Whether some elements may be much further off than the rest.
bool may_have_outliers(const Measures& measures);
// The element that is furthest off in each of some dozens of stretches.
std::vector<std::int64_t> worst_elements(const Tensor& actual, const Tensor& expected, double scale);

}  // namespace opvet
