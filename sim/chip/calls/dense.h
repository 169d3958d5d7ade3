#pragma once

// For calls that take no mask. This folder has the vector calls that reduce, select, index, rearrange or
// sort.

#include "chip/lanes/lanes.h"

namespace opvet::sim {

// A size that the compiler knows makes a copy a single move.
inline void copy_element(Bytes to, Bytes from, std::int64_t width) {
  switch (width) {
    case 1: return to.copy_from(from, 1);
    case 2: return to.copy_from(from, 2);
    case 4: return to.copy_from(from, 4);
    case 8: return to.copy_from(from, 8);
    default: return to.copy_from(from, width);
  }
}

// The start of a contiguous operand.
inline Lanes first_lanes(std::int64_t count) {
  Lanes lanes = {kRepeatBytes};
  lanes.add({0, count});
  return lanes;
}

// Starts an instruction that works on every lane of each repeat, whatever the mask is.
inline Lanes issue_whole_repeats(Core& core, std::int64_t repeats, Element element) {
  core.reporter.require("repeatTime", repeats, 0, kMostRepeats);
  core.pipes.issue(Pipe::vector, repeats * kRepeatBytes);
  Lanes lanes = {kRepeatBytes / element.bytes};
  lanes.add({0, repeats * lanes.per_repeat});
  return lanes;
}

// What GetPhyAddr gave. Addresses in UB fit 32 bits on the device, so kernels may have cut it to those.
inline Local view_of_address(const Core& core, std::uint64_t address) {
  const auto start = reinterpret_cast<std::uint64_t>(core.local.start());
  const bool is_offset = address < static_cast<std::uint64_t>(core.local.size());
  return core.local.view_at(static_cast<std::int32_t>(is_offset ? address : address - start));
}

}  // namespace opvet::sim
