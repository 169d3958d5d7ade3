#pragma once

// The simulator keeps Matmul's tiles elsewhere. These are the accesses and events with which the vendor's
// passes them through a cube core's memories, where the kernel's own calls may get in their way.

#include "chip/core.h"
#include "opvet/chip_cube.h"

namespace opvet::sim {

// Into L1, before the factors are read.
void fill_tiles(Core& core, const MatmulRequest& request);
// Through L0A and L0B to L0C, after they are.
void multiply_tiles(Core& core, const MatmulRequest& request);
// Starts the instruction that writes a result.
void begin_storing_tiles(Core& core, const MatmulRequest& request, std::int64_t bytes);
// As a TPipe does for each of its queues when it is reset.
void wait_for_free_tiles(Core& core);

}  // namespace opvet::sim
