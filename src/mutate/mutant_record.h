#pragma once

#include "mutate/mutant_trials.h"

namespace opvet {

// `pass` if a row of the table caught it, `skip` if no case can see it, and else `fail`.
// `catching_table` is where made cases are written; empty if they are not.
Record mutant_record(const std::string& name, const Mutant& mutant, const std::string& catching_table);

}  // namespace opvet
