#pragma once

// What the names of dumped calls tell about them.

#include <string>

#include "dumps/dump.h"

namespace opvet::dumps {

// In lower case without underscores, so that `Tensor.__add__`, `add_` and a module `Add` are all "add".
std::string plain_name(std::string_view operation);
inline std::string operation_name(const DumpedCall& call) { return plain_name(call.operation()); }

// Its outputs depend on random numbers.
bool is_random(const DumpedCall& call);
// A small change in its inputs can change its outputs outright: comparisons, rounding, selection.
bool is_discontinuous(const DumpedCall& call);
// It is an `index_put` or `scatter` that combines with what is there.
bool asks_to_accumulate(const DumpedCall& call);
// It is `tensor[index] = value` or the like, and its output is that tensor.
bool is_assignment(const DumpedCall& call);
// The values of this input cannot reach an output: the call overwrites them all, or takes only the shape.
bool is_never_read(const DumpedCall& call, const Leaf& leaf);
// The leaf may hold whatever was in memory: a fresh buffer, or one that the call only overwrites.
bool may_be_uninitialised(const DumpedCall& call, const Leaf& leaf);

// It is a backward call that holds only the last step of its gradient, as for `linear` on 3-D input.
bool is_partly_recorded(const DumpedCall& backward, const DumpedCall& forward);

// The largest unit_roundoff among its tensors.
double coarsest_rounding(const DumpedCall& call);

}  // namespace opvet::dumps
