#pragma once

#include "judge/standard.h"

namespace opvet {

// An interpolation works out its source coordinates in float32. Returns `allowed` with what their rounding
// explains, where the reference shows the operator to be one: on a ramp, it gives those coordinates.
Allowance with_rounded_coordinates(const Subject& subject, Allowance allowed);

}  // namespace opvet
