#pragma once

// An integer division by zero traps on the host, but not on the chip. The launch goes on after that finding,
// so that its other faults are found too.

namespace opvet::sim {

// Makes the division that the running core is about to do give 0. False on a host where that cannot be done.
bool survive_division_by_zero();
// At the end of a launch. The compiler leaves out a division by a constant 0, so one may still be awaited.
void forget_division_by_zero();

}  // namespace opvet::sim
