#pragma once

#include <deque>

#include "explore/laboratory.h"
#include "mutate/mutant_trials.h"

namespace opvet {

// The cases of one operator that pass with no fault planted, and the mutants that they judge.
class Witnesses {
 public:
  explicit Witnesses(Worker& owner) : worker(owner) {}

  // Throws Interrupted.
  Attempt run(const Case& c);
  // Of the worker's last case, which passed.
  Witness& add(const Attempt& attempt, bool is_made);
  // Adds the worker's last case, and tries on it each mutant that nothing has caught. Null if it did not
  // pass.
  const Witness* try_mutants_on(const Attempt& attempt);
  // The same for a case that has yet to run. It gets `auto` in place of its tolerance, if it passes that.
  const Witness* try_strictly(const Case& c);

  Worker& worker;
  std::deque<Witness> all;
  Mutants mutants;

 private:
  void prefer_whole_chip(const Witness& narrow);
};

}  // namespace opvet
