// The parts of the `auto` standard that its advice and the judge share.
#pragma once

#include <string>

#include "judge/standard.h"

namespace opvet {

// What `auto` allows an output under this contract away from steps, by what is known of its noise so far. An
// `exact` one must equal the rounded reference.
Allowance auto_allowance(const Subject& subject, const Contract& contract, bool exact);

// Empty when nothing fits.
Advice advise(const Subject& subject, const Measures& measures, const Diagnosis& diagnosis, bool exact);
// For another choice among equal values.
Advice tie_advice();
// Rounding fits almost any small error of one number, such as a loss. So that advice goes where nothing
// explains a larger output.
void withdraw_lone_advice(const Evidence& evidence, Verdict& verdict);

// A failing ruling for an output that is all zero or all NaN, where the rounded reference is not and neither
// cancellation nor the contract explains it. It holds whatever the standard.
std::optional<Ruling> condemn_blank(const Subject& subject);

}  // namespace opvet
