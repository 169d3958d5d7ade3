#pragma once

#include "explore/covering/steering.h"
#include "explore/explore.h"
#include "explore/explore_row.h"

namespace opvet {

// The numbers of each operator's rows. Throws Error for a row that does not run on the simulator.
std::vector<std::vector<std::size_t>> rows_by_operator(const std::vector<Case>& rows,
                                                       const RunSettings& settings);

// Searches from the few of an operator's rows that reach most, which share the budget. `report` gets each
// case that is no failure. Returns the distinct failures.
std::vector<Fault> search_from(Worker& worker, const std::vector<CoveredCase>& rows,
                               const ExploreBudget& budget, const std::vector<std::string>& steps,
                               Steering& steering, const std::function<void(Attempt)>& report);

// `explore --coverage`: as explore(), and it also writes covering.csv and covering.json.
void explore_for_coverage(const std::vector<Case>& rows, RunSettings settings, const ExploreBudget& budget,
                          const std::vector<std::string>& arguments);

// Makes the case say where its operator is, for a table that lies elsewhere than its row's.
void name_operator_folder(Case& c, const Coverage& coverage);

}  // namespace opvet
