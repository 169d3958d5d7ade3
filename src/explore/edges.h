#pragma once

#include "explore/family.h"
#include "targets/target.h"

namespace opvet {

// A knob for each input that has a structure or is a mask, with the extremes of its kind; and for plain
// integers, with the customary sentinels.
std::vector<Knob> edge_knobs(const Family& family, const Space& space);

// Where an attribute such as `ignore_index` names a valid index, makes that the sentinel.
void follow_ignored_value(Case& c);

}  // namespace opvet
