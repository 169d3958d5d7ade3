// Results that are right although they are not the reference's: another of several equal values, or a vector
// of the other sign.
#pragma once

#include <functional>

#include "judge/standard.h"

namespace opvet {

// Whether an output of indices differs from the reference's only in its choice among equal values.
bool differs_only_in_ties(const Subject& subject);

// Runs the reference with its ties broken the way that the operator broke them, and offers the evidence with
// those results as the expected ones. Returns whether `accepts` took one.
bool follow_tied_choices(const Evidence& evidence, const std::function<bool(const Evidence&)>& accepts);

// The evidence with each expected eigenvector or singular vector turned to face the actual one.
Evidence with_vectors_aligned(Evidence evidence);

}  // namespace opvet
