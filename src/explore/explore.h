#pragma once

#include <string>
#include <vector>

#include "cases/case.h"
#include "explore/scope.h"
#include "run/settings.h"

namespace opvet {

// What may be spent on each operator. 0: no limit.
struct ExploreBudget {
  std::size_t cases = 0;
  double seconds = 0;
  Scope scope;
};

// A plain case for each function of `--api`, or each operator of `--op`, that matches one of `patterns`.
// Prints what it had to leave out. Throws Error.
std::vector<Case> starting_rows(const RunSettings& settings, const std::vector<std::string>& patterns);

// Makes the settings those of made cases, each of which names its own probes. Returns the steps to choose
// from.
std::vector<std::string> take_probe_steps(RunSettings& settings);

// Explores the rows into the journal and tables in settings.out. Throws Error.
void explore(const std::vector<Case>& rows, RunSettings settings, const ExploreBudget& budget,
             const std::vector<std::string>& arguments);

}  // namespace opvet
