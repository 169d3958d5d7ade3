#pragma once

// Host memory that nothing has written. New memory is filled with a pattern, and a shadow byte marks each of
// its bytes until the program is seen to write it. Libraries write unseen, so a mark counts only while its
// byte still holds the pattern.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "chip/interval_map.h"
#include "chip/unset_values.h"

namespace opvet::sim {

void mark_unwritten(void* start, std::size_t bytes);

// The program's own code is about to make these accesses.
void note_host_load(Range addresses);
void note_host_store(Range addresses);
void note_host_fill(Range addresses);
void note_host_copy(Range to, std::int64_t from);

// What a copy to the device leaves undefined, as offsets from `start`. That is not what may be padding, which
// only a kernel's use of it as a field shows to be more.
std::vector<Range> note_upload(const void* start, std::size_t bytes);
// See UnsetWords.
void note_loose_halves();
// Null while the host has passed nothing unset on.
const UnsetWords* unset_words();

}  // namespace opvet::sim
