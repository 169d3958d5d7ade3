#pragma once

#include <optional>

#include "run/probes/values.h"
#include "run/trial.h"

namespace opvet {

// Harsh inputs make correct kernels disagree with a reference in ways that no contract rules out. Returns the
// execution with each such element replaced by the reference's value; nothing when there is none.
// `plain` holds the case's own inputs, on which the reference shows what kind of operator this is.
std::optional<Execution> without_excused_errors(Trial& trial, Recipe::Reach reach, const Tensors& plain,
                                                const Tensors& inputs, const Execution& execution,
                                                const Expected& expected);

// Whether all outputs are finite, and some expected value is not.
bool only_reference_overflows(const Execution& execution, const Expected& expected);

}  // namespace opvet
