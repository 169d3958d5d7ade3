#pragma once

#include "tensor/tensor.h"

namespace opvet {

// Of the moduli, for complex elements. One NaN makes all four NaN.
struct Statistics {
  long double max = 0;  // These two hold every 64-bit integer.
  long double min = 0;
  double mean = 0;
  double norm = 0;
};

// All zero for an empty tensor.
Statistics statistics_of(const Tensor& tensor);

}  // namespace opvet
