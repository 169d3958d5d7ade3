#pragma once

// What src/operators knows of a dumped call, and what follows for its leaves.

#include <string>

#include "dumps/read/dump.h"
#include "operators/contract_for.h"

namespace opvet::dumps {

inline std::string operation_name(const DumpedCall& call) { return operator_name(call.operation()); }
// It refers to `forward`, which must outlive it.
OperatorCall operator_call(const DumpedCall& forward);

// Its outputs depend on random numbers.
bool is_random(const DumpedCall& call);
// A small change in its inputs can change its outputs outright: comparisons, rounding, selection.
bool is_discontinuous(const DumpedCall& call);
// It is `tensor[index] = value` or the like, and its output is that tensor.
bool is_assignment(const DumpedCall& call);
// The values of this input cannot reach an output: the call overwrites them all, or takes only the shape.
bool is_never_read(const DumpedCall& call, const Leaf& leaf);
// The leaf may hold whatever was in memory: a fresh buffer, or one that the call only overwrites.
bool may_be_uninitialised(const DumpedCall& call, const Leaf& leaf);

// It is a backward call that holds only the last step of its gradient, as for `linear` on 3-D input.
bool is_partly_recorded(const DumpedCall& backward, const DumpedCall& forward);

// The largest unit roundoff among its tensors.
double coarsest_rounding(const DumpedCall& call);

}  // namespace opvet::dumps
