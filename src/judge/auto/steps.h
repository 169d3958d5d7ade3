#pragma once

#include "judge/standard.h"

namespace opvet {

// Whether every finite expected value is an integer.
bool gives_whole_numbers(const Subject& subject);

// A value within a rounding of a step, as in a quantiser or a histogram, may fall on either side of it.
// Returns `allowed` with the elements excused that the reference shows to be such. It runs the reference.
Allowance with_steps(const Subject& subject, const Contract& contract, Allowance allowed);

}  // namespace opvet
