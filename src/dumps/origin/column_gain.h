#pragma once

#include <cstdint>

#include "tensor/tensor.h"

namespace opvet::dumps {

// One position along the last axis that is off the bench by a common factor, as a wrong lane or tail leaves
// it.
struct ColumnGain {
  std::int64_t column = 0;
  double gain = 0;     // Its relative error.
  double certain = 0;  // The part of the gain's size that chance cannot explain.
};

// The most certain one that stands out from the other columns, in a sample of the rows. All zero when there
// is none. `scale` is the root mean square of `expected`.
ColumnGain worst_column_gain(const Tensor& actual, const Tensor& expected, double scale);

}  // namespace opvet::dumps
