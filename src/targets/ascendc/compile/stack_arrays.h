#pragma once

#include <string>

namespace opvet::ascendc {

// Tells the runtime of each array that a function declares without values, so that it can find an upload of
// what nothing wrote. Lines keep their numbers.
std::string with_stack_arrays_marked(const std::string& text);

}  // namespace opvet::ascendc
