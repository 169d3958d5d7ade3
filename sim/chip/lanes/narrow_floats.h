#pragma once

#include "chip/lanes/numbers.h"

namespace opvet::sim {

// The bits of a float of 8 or 4 bits. Hybrid rounding goes up where the dropped part of the value, as a
// fraction of the step, reaches `threshold`.
std::uint8_t encode_narrow(Type type, double value, Rounding mode, Saturation saturation,
                           double threshold = 0.5);

}  // namespace opvet::sim
