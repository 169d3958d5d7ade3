#pragma once

// The `details` column: a dict of what a case holds and TTK's columns cannot say.

#include "cases/case.h"

namespace opvet::ttk {

// What `wanted` has that `plain`, the case that its other columns give, does not. It always has a version.
Value details_of(const Case& wanted, const Case& plain);
// Throws Error.
void apply_details(const Value& details, Case& c);

}  // namespace opvet::ttk
