#pragma once

#include "explore/explore.h"

namespace opvet {

struct MutateRequest {
  std::vector<std::string> files;
  std::vector<std::string> rows;       // `-k`.
  std::vector<std::string> arguments;  // As typed.
  std::vector<std::string> patterns;   // Only mutants whose names match one.
  std::size_t sample = 0;              // Only so many of each operator's, at random; 0 for all.
  ExploreBudget search;                // For the cases that tell survivors from equivalent mutants.
  bool searches = true;
  bool writes_rows = false;
};

// Scores the rows by the faults that they catch, into the journal in settings.out. Throws Error.
void mutate(const std::vector<Case>& rows, RunSettings settings, const MutateRequest& request);

}  // namespace opvet
