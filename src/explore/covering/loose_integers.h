#pragma once

#include "explore/laboratory.h"

namespace opvet {

// An input of counts or offsets fits its row's sizes in a way that the table does not state, and a golden
// that slices does not notice when it no longer does. So a made case's overrun may be the case's own fault.
// Gives such an input's name, if the failure goes away when those inputs are all 0.
std::optional<std::string> loose_integers_behind(Worker& worker, const Attempt& failure,
                                                 const std::vector<Case>& rows);

}  // namespace opvet
