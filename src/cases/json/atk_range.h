#pragma once

// What an ATK entry's `range_values` mean. Everything here throws Error.

#include "cases/case.h"

namespace opvet::atk {

// A number, or text such as "inf", "true" or "2**-10".
Value number_in(const Value& value);
// How a tensor or scalar is drawn.
DataSpec data_in(const Value& range, DType dtype);
// An attribute's value. `lot` lies in [0, 1).
Value drawn_value(const Value& range, DType dtype, double lot);

}  // namespace opvet::atk
