#pragma once

#include <string>

#include "targets/ascendc/compile/launch_rewrite.h"

namespace opvet::ascendc {

// Tells the runtime of each variable that a host function declares without a value, and of each constructor,
// so that it can find an upload of what nothing wrote. The text then needs opvet/host_variables.h. Lines keep
// their numbers.
std::string with_stack_variables_marked(const std::string& text, const Qualifiers& qualifiers);

}  // namespace opvet::ascendc
