#pragma once

#include "judge/standard.h"

namespace opvet {

// Whether the output is one of the inputs in another dtype.
bool is_cast(const Subject& subject);

// Whether the reference only copies, selects or rounds to integers. Only when the expected values suggest so
// is it run once, on values that any arithmetic would change.
bool only_selects(const Subject& subject);

// Whether the output is one of the inputs, rounded to integers by some rule.
bool rounds_an_input(const Subject& subject);

}  // namespace opvet
