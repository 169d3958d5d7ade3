#pragma once

// Host memory that nothing has written. Libraries write it unseen and programs copy it about, so it is known
// by what it holds: a pattern that new memory is filled with.

#include <cstddef>
#include <vector>

#include "chip/interval_map.h"

namespace opvet::sim {

void mark_unwritten(void* start, std::size_t bytes);
// The program's own code is about to write these bytes.
void note_host_store(Range addresses);
// As offsets from `start`. Data may match a little of the pattern by chance, so a part must have 8 bytes, be
// at either end, or be a gap between elements that the program was seen to store.
std::vector<Range> unwritten_parts(const void* start, std::size_t bytes);

}  // namespace opvet::sim
