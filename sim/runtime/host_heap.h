#pragma once

// The host code's blocks from `malloc` and `new`. Each has a mark after its end. One that is freed is held
// back for a while, so that no other block gets its address.

#include <cstdint>
#include <optional>

#include "chip/interval_map.h"

namespace opvet::sim {

// A quick test for each access, which is seldom true where the next two find nothing.
bool may_leave_a_block(Range addresses);
// How many of these bytes come before the end of a block, if they go past one.
std::optional<std::int64_t> bytes_left_in_block(Range addresses);
bool is_in_freed_block(std::int64_t address);

}  // namespace opvet::sim
