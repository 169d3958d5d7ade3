#pragma once

#include <vector>

#include "run/schedule/worker.h"

namespace opvet {

// The values that stand for "none" by custom, where the dtype holds them.
std::vector<std::int64_t> customary_sentinels(DType dtype);

// Whether the reference provides for the sentinel that this tensor has been given, in its structure or as its
// one extra value. Only then does an operator have to take it.
bool singles_out_sentinel(Worker& worker, const Case& c, std::size_t tensor);

}  // namespace opvet
