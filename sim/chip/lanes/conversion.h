#pragma once

#include "chip/lanes/numbers.h"

namespace opvet::sim {

// Converts each number of `from`, of which an element of a 4-bit or complex type has two. From a float type
// to itself, it rounds to a whole number. The two must not overlap.
void convert(const Values& from, const Values& to, Rounding mode, Saturation saturation = {.integers = true});

}  // namespace opvet::sim
