#pragma once

// A load has no mask, so it is normal for one to run on into data that another pipe is using. Its bytes count
// as read only once they matter. Until then each register remembers which loads its lanes come from.

#include "opvet/chip_registers.h"

namespace opvet::sim {

// How a result's bytes lie in its source: byte b comes from offset + b * scale.
struct Placement {
  float offset = 0;
  float scale = 1;
};

// The result depends on the first `extent` bytes of `source`, lane for lane.
void inherit(Origins& result, const Vector& source, int extent = kRegisterBytes, Placement placement = {});
// The first `extent` bytes of `source` matter now: they are stored, or leave their lanes.
void consume(const Vector& source, int extent = kRegisterBytes);
// Both: the result depends on those bytes, but not lane for lane.
void absorb(Origins& result, const Vector& source, int extent = kRegisterBytes);

}  // namespace opvet::sim
