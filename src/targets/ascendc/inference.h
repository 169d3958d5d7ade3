#pragma once

#include <string>
#include <vector>

#include "targets/ascendc/operator.h"

// Runs an operator's inference and compares it with what a node states. All may throw Refusal or Fault.
namespace opvet::ascendc {

// "output y", "output y[2]": one per output tensor.
std::vector<std::string> output_labels(const Definition& definition, const Node& node);

// Gives every output the dtype of inference, or else of the column that has the inputs' dtypes.
void assign_dtypes(Operator& op, Node& node);
// Gives an inferred shape to each output that has none: one of unknown rank, when every input is known.
void assign_shapes(Operator& op, Node& node);

std::vector<Finding> check_dtypes(Operator& op, const Node& node);
std::vector<Finding> check_shapes(Operator& op, const Node& node);
// Against the outputs' ranges, where they have them.
std::vector<Finding> check_ranges(Operator& op, const Node& node);

// Infers as a graph's compiler does, from the inputs' dynamic shapes, and checks that the real shapes are
// among those allowed. Leaves the results as the outputs' dynamic shapes.
std::vector<Finding> check_dynamic_shapes(Operator& op, Node& node);

}  // namespace opvet::ascendc
