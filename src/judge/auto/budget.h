#pragma once

#include "judge/standard.h"

namespace opvet {

// The ULPs of the output that every element may be off by.
double base_ulps(const Subject& subject, const Contract& contract);

// The most ULPs that are within the budget whatever the noise turns out to be.
double sure_ulps(const Subject& subject, const Contract& contract);

// What `auto` allows a computed floating output under this contract, by what is known of its noise so far.
Allowance error_budget(const Subject& subject, const Contract& contract);

// The relative error that all of an output's elements may share because their sums lose it together.
double shared_summation_error(const Subject& subject, const Contract& contract);

// The precision of the values kept on the way.
DType intermediates_of(const Subject& subject, const Contract& contract);

// The terms in each element's sum, as stated or as measured so far.
std::int64_t terms_of(const Subject& subject);

}  // namespace opvet
