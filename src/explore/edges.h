#pragma once

#include "explore/family.h"
#include "run/trial.h"
#include "targets/target.h"

namespace opvet {

// A knob for each input that has a structure or is a mask, with the extremes of its kind.
std::vector<Knob> edge_knobs(const Case& row, const Space& space);

// Whether the reference gives this tensor's sentinel a meaning that the number below it lacks: that one it
// rejects, clamps or counts from the end. A reference that gives all negative indices a meaning, but rejects
// one that is too large, singles out -1.
bool singles_out_sentinel(Worker& worker, const Case& c, std::size_t tensor);

// Where an attribute such as `ignore_index` names a valid index, makes that the sentinel.
void follow_ignored_value(Case& c);

}  // namespace opvet
