#pragma once

#include "targets/ascendc/operator.h"
#include "targets/target.h"

namespace opvet::ascendc {

// A small case with a non-empty output that the operator's inference and tiling accept. A definition does not
// say which shapes and values are valid, so likely ones are tried. Throws Skip when all are refused.
Case find_starting_case(Operator& op);

Space space_of(const Definition& definition);

}  // namespace opvet::ascendc
