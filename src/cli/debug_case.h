#pragma once

#include "run/schedule/plan.h"
#include "run/settings.h"

// `--gdb`. Both throw Error.
namespace opvet {

// Checks that there is one kernel to debug, and asks for debug information.
void prepare_debugging(const Plan& plan, RunSettings& settings);
// Runs the case again under gdb. Its record in settings.out tells where to stop.
void debug_case(const Case& c, RunSettings settings);

}  // namespace opvet
