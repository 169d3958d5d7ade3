#pragma once

#include "dumps/comparison.h"

namespace opvet::dumps {

// Finds results that rightly overflow, as x^3 does in float16's GELU, and that a function such as tanh then
// turns into the bench's own values. Their infinities are taken out of the rows' distances.
void forgive_saturated_overflows(Comparison& comparison);

}  // namespace opvet::dumps
