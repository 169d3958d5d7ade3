#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "targets/ascendc/guess/sketch.h"

// A use of an operator as its author wrote it down, in a unit test or an example.
namespace opvet::ascendc {

struct StatedTensor {
  std::optional<Shape> shape;
  Value dtype;
  Value format;
  Value constant;
};

struct StatedSide {
  std::vector<StatedTensor> tensors;
  Shape counts;  // The tensors of each parameter; empty when the author does not say.
};

struct StatedNode {
  StatedSide inputs;
  StatedSide outputs;
  Value attributes = Value::dict();
};

// Scaled down if it is large, and with likely values for what it leaves out. Nothing if it lacks an input, or
// stays too large.
std::optional<Sketch> sketch_of(const StatedNode& node, const Definition& definition, Sketch::Origin origin);

// The elements of its largest tensor.
double largest_size(const Sketch& sketch);
double elements_of(const Shape& shape);
std::optional<Shape> integers(const Value& list);
// For an attribute of this kind, with a dtype's name as its number; None if it is of another kind.
Value as_attribute(Value value, std::string_view kind);

}  // namespace opvet::ascendc
