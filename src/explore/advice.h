#pragma once

#include "explore/faults.h"

namespace opvet {

// What the smallest case of a fault needs that its row does not have, and how to leave that out. Empty when
// it needs nothing that an operator might not offer.
std::string advice_on(const Family& family, const Fault& fault);

// "q[3]": how `--vary` names an axis, or else the place's attribute.
std::string place_name(const Case& row, const SizePlace& place);

}  // namespace opvet
