#pragma once

#include "targets/ascendc/node.h"

// Between a case's slots and an operator's parameters.
namespace opvet::ascendc {

// Gives the case one named slot for each parameter, in order. Inputs that only an attribute gives get a
// tensor; outputs that the row does not list get one of unknown rank. Further outputs must lie in inputs:
// they are what an operator updates without declaring an output for it. Throws Error when they cannot match,
// or an attribute is misspelt.
void match_slots(const Definition& definition, Case& c);

// The node of a matched case. Without `staged` tensors, only the inputs that attributes give have values.
Node make_node(const Definition& definition, const Case& c, const Tensors& staged = {});

// Copies the outputs' dtypes and shapes back into the case.
void store_outputs(const Node& node, Case& c);

// Sets each tensor's range from a column such as `input_shape_ranges`. Returns whether the row has it.
bool read_ranges(const Case& c, const char* column, Ports& ports);

}  // namespace opvet::ascendc
