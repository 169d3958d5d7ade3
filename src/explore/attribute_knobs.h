#pragma once

#include "explore/laboratory.h"

namespace opvet {

// A knob for each attribute of the laboratory's row that is no size, and for each that it leaves at its
// default.
std::vector<Knob> attribute_knobs(const Laboratory& laboratory, const Space& space);

}  // namespace opvet
