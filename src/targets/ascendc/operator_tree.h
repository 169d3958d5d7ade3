#pragma once

#include <string>
#include <vector>

#include "cases/case.h"
#include "targets/settings.h"

namespace opvet {

// An operator under `--op`, as far as it is known without compiling it.
struct ListedOperator {
  Case blank;                       // It stands for a case that is yet to be guessed.
  std::vector<std::string> tables;  // The kernel tables in its own tests/ folder.
};

// Throws Error when a folder has no operator.
std::vector<ListedOperator> list_operators(const TargetSettings& settings);

}  // namespace opvet
