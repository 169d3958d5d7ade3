#pragma once

#include "mutate/witnesses.h"

namespace opvet {

// Tries the mutants whose wrong results have passed a tolerance under `auto`.
void try_stricter_standard(Witnesses& witnesses);
// Tries the survivors on their attributes' values, outside their rows' ranges, and on special values.
void try_harsher_values(Witnesses& witnesses);

}  // namespace opvet
