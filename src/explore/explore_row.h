#pragma once

#include <functional>

#include "explore/faults.h"

namespace opvet {

class Steering;

// What may be spent on one row, and on which probes.
struct RowBudget {
  std::size_t cases = 0;  // The row itself included.
  double seconds = 0;     // 0: no limit.
  std::vector<std::string> steps;
  Scope scope;
  const Case* example = nullptr;  // A row whose values show the structure of this one's inputs.
  Steering* steering = nullptr;   // Chooses most of the cases, by coverage.
};

// Puts the target's guess in place of a blank row, and notes in `doubts` what its run left open. Returns that
// run when it was rejected.
std::optional<Attempt> settle_blank_row(Worker& worker, Case& row, Guess& doubts);

// Runs a row and the cases made from it. `report` gets each one that is no failure, and the row when it
// cannot be used or fails as an earlier row of a covering search did. Returns the distinct failures; after an
// interrupt, those so far.
std::vector<Fault> explore_row(Worker& worker, const Case& row, const RowBudget& budget,
                               const std::function<void(Attempt)>& report);

}  // namespace opvet
