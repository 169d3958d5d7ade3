#pragma once

#include <optional>
#include <vector>

#include "targets/ascendc/definition.h"
#include "tensor/shape.h"

namespace opvet::ascendc {

// One way of calling an operator, which may or may not be valid.
struct Sketch {
  struct Parameter {
    std::vector<Shape> members;  // None for an absent one. An output's may be left to inference.
    std::string format;
    Value constant;
  };

  Column column;
  std::vector<Parameter> parameters;  // The inputs, then the outputs.
  Value attributes = Value::dict();
  bool from_unit_test = false;
};

// From the definition alone: its dtypes, its defaults, and what the parameters' names suggest. The plainest
// first.
std::vector<Sketch> sketches_from_definition(const Definition& definition);

// From the operator's unit tests of tiling and inference, the smallest first. Large ones are scaled down.
std::vector<Sketch> sketches_from_unit_tests(const OperatorSource& source, const Definition& definition,
                                             const ChipModel& chip);

// Each differs from one that the operator refused in a parameter that its message speaks of.
std::vector<Sketch> repaired_sketches(const Sketch& refused, const Definition& definition,
                                      const std::string& refusal);

}  // namespace opvet::ascendc
