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

  // `own_api` is an example that calls the aclnn function of the operator's own name.
  enum class Origin : std::uint8_t { definition, unit_test, example, own_api };

  Column column;
  std::vector<Parameter> parameters;  // The inputs, then the outputs.
  Value attributes = Value::dict();
  Origin origin = Origin::definition;
};

// With the defaults that only the operator's prototype in op_graph/ states.
Definition with_prototype_defaults(const OperatorSource& source, Definition definition);

// From the definition alone: its dtypes, its defaults, and what the parameters' names suggest. The plainest
// first.
std::vector<Sketch> sketches_from_definition(const Definition& definition);

// From the operator's unit tests of tiling and inference, the smallest first. Large ones are scaled down.
std::vector<Sketch> sketches_from_unit_tests(const OperatorSource& source, const Definition& definition,
                                             const ChipModel& chip);

// From the programs in the operator's examples/ folder, which call it through aclnn or in a graph.
std::vector<Sketch> sketches_from_examples(const OperatorSource& source, const Definition& definition);

// Each differs from one that the operator refused in a parameter that its message speaks of.
std::vector<Sketch> repaired_sketches(const Sketch& refused, const Definition& definition,
                                      const std::string& refusal);

}  // namespace opvet::ascendc
