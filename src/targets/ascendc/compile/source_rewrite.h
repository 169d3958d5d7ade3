#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace opvet::ascendc {

// Spells out what macros cannot. A `__ubuf__` array declared in a function becomes a reference into UB, which
// all threads share, and a function with a launch bound starts by checking it. Lines keep their numbers.
// Empty if there is nothing to change.
std::optional<std::string> rewritten_for_simulator(std::string_view source);

}  // namespace opvet::ascendc
