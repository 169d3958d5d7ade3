#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "explore/laboratory.h"

namespace opvet {

// A hash for each thing that a case has reached: a line, a way out of a condition, or a tiling key.
using Features = std::set<std::uint64_t>;

Features features_of(const Coverage& coverage);

// Of its largest tensor.
double most_elements(const Case& c);

// A case that ran, with what it reached.
struct CoveredCase {
  explicit CoveredCase(const Attempt& attempt);
  bool is_large() const;

  Case c;
  bool passed = false;
  Features features;
};

// Few of the cases, and small ones, that reach all that these do. The one that reaches most comes first.
std::vector<const CoveredCase*> covering_subset(const std::vector<CoveredCase>& cases);

}  // namespace opvet
