#pragma once

#include "mutate/witnesses.h"

namespace opvet {

// A factor of 0 or 1 switches work off, so such an attribute gets an ordinary value. Returns whether any did.
bool loosen_factors(Case& c);

// Tries the mutants whose wrong results have passed a tolerance under `auto`.
void try_stricter_standard(Witnesses& witnesses);
// Tries the survivors on their attributes' values, outside their rows' ranges, and on special values.
void try_harsher_values(Witnesses& witnesses);

}  // namespace opvet
