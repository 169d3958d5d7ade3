// Arguments that say how an operator works, and not what it computes.
#pragma once

#include <string_view>

namespace opvet {

// One of CANN's or TTK's own switches, which any row may carry.
bool is_vendor_switch(std::string_view name);
// Such a switch, or a name like those of a kernel's launch, such as `BLOCK_M` and `numWarps`.
bool is_tuning_argument(std::string_view name);

}  // namespace opvet
