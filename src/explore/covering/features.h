#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "explore/laboratory.h"

namespace opvet {

// A hash for each thing that a case has reached: a line, a way out of a condition, or a tiling key.
using Features = std::set<std::uint64_t>;

enum class Count : std::uint8_t { reached, missed };

struct FeatureChoice {
  bool host = true;
  bool host_branches = true;
  Count count = Count::reached;
};

Features features_of(const Coverage& coverage, const FeatureChoice& choice = {});

// Of its largest tensor.
double most_elements(const Case& c);

// A case that ran, with what it reached.
struct CoveredCase {
  explicit CoveredCase(const Attempt& attempt);
  bool is_large() const;

  Case c;
  bool passed = false;
  bool is_checked = false;
  std::optional<std::uint64_t> key;  // If a kernel ran.
  std::string coverage;              // As its record has it.
  Features features;
};

// Few of the cases, and small ones, that reach all that these do. The one that reaches most comes first.
std::vector<const CoveredCase*> covering_subset(const std::vector<CoveredCase>& cases);

}  // namespace opvet
