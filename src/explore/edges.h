#pragma once

#include "explore/family.h"
#include "targets/target.h"

namespace opvet {

// A knob for each input that has a structure or is a mask, with the extremes of its kind.
std::vector<Knob> edge_knobs(const Case& row, const Space& space);

}  // namespace opvet
