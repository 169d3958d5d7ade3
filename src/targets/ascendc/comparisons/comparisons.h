#pragma once

// In both host programs: the hooks that an operator built for coverage calls at each comparison.

#include <nlohmann/json_fwd.hpp>

namespace opvet::ascendc {

// [offset in its library, left, right, outcomes] for each comparison since the last call. See ComparedValues.
nlohmann::json take_comparisons();

}  // namespace opvet::ascendc
