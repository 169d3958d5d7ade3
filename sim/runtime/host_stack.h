#pragma once

// The host code's local variables. The compiler fills each with a pattern of its own before its constructor
// runs. What is left of that afterwards has not been set.

#include <cstdint>

#include "chip/host_code.h"

namespace opvet::sim {

// A core has a stack of its own, for which this is false.
bool is_on_host_stack(const void* address);

// Takes a write upon itself if that is the compiler's filling of a variable.
bool note_host_preset(const BulkWrite& write);

}  // namespace opvet::sim
