#pragma once

#include "mutate/witnesses.h"

namespace opvet {

// Varies the sizes and options of the cases that reach each survivor, until it is caught or has had its
// chance to show. `seconds` is 0 for no limit.
void pursue_survivors(Witnesses& witnesses, double seconds);

}  // namespace opvet
