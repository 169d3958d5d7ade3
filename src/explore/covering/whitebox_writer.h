#pragma once

#include <string>
#include <vector>

#include "cases/case.h"

namespace opvet {

// The cases as white-box JSON in the nested form. That has no place for seeds, structures or probes.
std::string whitebox_text(const std::vector<Case>& cases);

}  // namespace opvet
