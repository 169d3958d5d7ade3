#pragma once

#include <vector>

#include "dumps/read/dump.h"

namespace opvet::dumps {

// What a call does to one member of its lists.
struct MemberCall {
  DumpedCall call;                   // With lists of one.
  std::vector<std::size_t> outputs;  // For each of its outputs, the output_position in the whole call.
};

// Splits a `_foreach_` call or a fused optimiser step, which holds all of a model's weights. Empty for any
// other call.
std::vector<MemberCall> member_calls(const DumpedCall& call);

}  // namespace opvet::dumps
