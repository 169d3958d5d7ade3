#pragma once

// Whether a Matmul's tiling suits the chip and the kernel.

#include "chip/core.h"
#include "opvet/chip_cube.h"

namespace opvet::sim {

void check_tiling(Core& core, const MatmulRequest& request);
void check_operands(Core& core, const MatmulRequest& request);
void check_width(Core& core, const MatmulRequest& request, TilingStamp::Operand operand, Element element);
// The simulator keeps its tiles elsewhere, but the kernel must leave the vendor's Matmul room for them.
void require_room_for_tiles(Core& core, const MatmulRequest& request);
// In L1 or L0C.
Range tiles_in(Core& core, const MatmulRequest& request, Space space);
// At the end of a launch, since a kernel that splits k gives the bias to some cores only.
void report_bias_left_out(Machine& machine);

}  // namespace opvet::sim
