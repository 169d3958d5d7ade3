#pragma once

#include <string>

#include "judge/standard.h"

namespace opvet {

// The factor that an output's errors have in common: actual = (1 + size) * expected.
struct Gain {
  double size = 0;
  double doubt = INFINITY;  // Its standard error.
  double share = 0;         // Of the errors' energy.
};

// By least squares over a sample, with each element measured in its `scale`.
Gain measure_gain(const PairReader& pairs, const Allowance& scale);

// Words for a common factor that rounding to the contract's narrow types cannot explain. Empty without one.
std::string find_gain(const Subject& subject, const Contract& contract);

}  // namespace opvet
