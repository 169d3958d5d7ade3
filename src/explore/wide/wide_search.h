#pragma once

#include <functional>
#include <map>
#include <string>

#include "explore/covering/features.h"

namespace opvet {

struct WideBudget {
  std::size_t runs = 0;
  double seconds = 0;  // 0: no limit.
};

// What was guessed about each reported case that passed, by its name. Nothing for one that took no guess.
using GuessesByCase = std::map<std::string, std::string>;

// Looks for the code that the cases near the rows have not reached, by changing anything about any case:
// attributes, formats, optional inputs, values. Tiling sifts many candidates for each one that runs.
//
// `known` have run, and `unrun` are rows that only tiling is to see. `report` gets each case that reaches
// something new, and as a `skip` the first of each kind to fail where validity was guessed. `fail` gets one
// that fails with nothing guessed. Throws Interrupted.
GuessesByCase search_widely(Worker& worker, const std::vector<CoveredCase>& known,
                            const std::vector<Case>& unrun, const WideBudget& budget,
                            const std::function<void(Attempt)>& report,
                            const std::function<void(const Case&)>& fail);

}  // namespace opvet
