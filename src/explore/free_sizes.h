#pragma once

#include <string>
#include <vector>

#include "explore/laboratory.h"

namespace opvet {

// The row's dims by value, each with the integer attributes that equal it.
std::vector<FreeSize> equal_dims(const Case& row);
// Finds by trial which of the row's dims can move, and which have to move together. `family` is the
// laboratory's own. Sizes that the operator refuses to change are described in `declined`.
void find_free_sizes(const Laboratory& laboratory, const Space& space, Family& family,
                     std::vector<std::string>& declined);
// Finds where, along each of those sizes, the target changes its code path.
void find_size_edges(const Laboratory& laboratory, Family& family);

}  // namespace opvet
