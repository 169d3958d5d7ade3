#pragma once

#include "targets/ascendc/operator.h"
#include "targets/target.h"

namespace opvet::ascendc {

// A few small cases with non-empty outputs that the operator's inference and tiling accept, the likeliest
// first. A definition does not say which shapes and values are valid. They are named as `blank` is. Throws
// Skip when all are refused.
std::vector<Guess> guess_cases(Operator& op, const Case& blank);

Space space_of(const Definition& definition, const Case& c);

}  // namespace opvet::ascendc
