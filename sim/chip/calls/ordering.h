#pragma once

// The order that every sort of the chip gives.

#include <cstdint>
#include <vector>

#include "chip/interval_map.h"
#include "chip/lanes/numbers.h"

namespace opvet::sim {

inline constexpr std::int64_t kSortedRun = 32;   // What one repeat of Sort32 sorts.
inline constexpr std::int64_t kRecordBytes = 8;  // A score and its index.

// The places of `keys` in `range`, counted from its start, in sorted order. Equal keys keep their order. NaN
// is the largest key, unless it is to come first in either direction.
std::vector<std::int32_t> sorted_places(const Values& keys, Range range, bool descending,
                                        bool nan_comes_first = false);

}  // namespace opvet::sim
