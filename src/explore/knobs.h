#pragma once

#include <vector>

#include "explore/laboratory.h"
#include "targets/target.h"

namespace opvet {

// The other attribute values, edges, dtypes, broadcasts, ranks and absences that are worth trying on the
// laboratory's family, whose sizes are known, in the order in which they are applied.
std::vector<Knob> knobs_of(const Laboratory& laboratory, const Space& space, const Scope& scope);

}  // namespace opvet
