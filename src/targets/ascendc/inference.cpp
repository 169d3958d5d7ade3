#include "targets/ascendc/inference.h"

#include <fmt/format.h>

#include <algorithm>

namespace opvet::ascendc {
namespace {

constexpr std::int64_t kUnknownDim = -1;

bool is_well_formed(const Shape& shape) {
  return shape == kUnknownRank ||
         std::all_of(shape.begin(), shape.end(), [](std::int64_t dim) { return dim >= kUnknownDim; });
}

// Could a tensor of the inferred shape turn out to have the real one?
bool allows(const Shape& inferred, const Shape& real) {
  const auto same = [](std::int64_t dim, std::int64_t real_dim) {
    return dim == kUnknownDim || dim == real_dim;
  };
  return inferred == kUnknownRank ||
         std::equal(inferred.begin(), inferred.end(), real.begin(), real.end(), same);
}

bool contains(const ShapeRange& range, const Shape& real) {
  const auto& [least, most] = range;
  if (most == kUnknownRank) return true;
  if (least.size() != real.size() || most.size() != real.size()) return false;
  for (std::size_t axis = 0; axis < real.size(); ++axis) {
    if (real[axis] < least[axis] || (most[axis] != kUnknownDim && real[axis] > most[axis])) return false;
  }
  return true;
}

std::string range_text(const ShapeRange& range) {
  return fmt::format("{} to {}", shape_text(range.first), shape_text(range.second));
}

// The node as compilation sees it: only the inputs that attributes give are constants.
Node compile_time_view(const Definition& definition, Node node) {
  for (std::size_t index = 0; index < node.inputs.size(); ++index) {
    for (NodeTensor& input : node.inputs[index]) {
      if (definition.inputs[index].value_needed &&
          node.attributes.find(definition.inputs[index].name) != nullptr)
        continue;
      const Shape real = input.logical_shape();
      input.set_shape(input.spec.dynamic_shape.value_or(Shape(real.size(), kUnknownDim)));
      input.memory = {};
      input.range = {input.spec.shape, input.spec.shape};
      for (std::size_t axis = 0; axis < std::min(real.size(), input.spec.shape.size()); ++axis) {
        if (input.spec.shape[axis] == kUnknownDim)
          input.range->first[axis] = std::min<std::int64_t>(real[axis], 1);
      }
    }
  }
  return node;
}

}  // namespace

std::vector<std::string> output_labels(const Definition& definition, const Node& node) {
  std::vector<std::string> labels;
  for (std::size_t index = 0; index < node.outputs.size(); ++index) {
    const Parameter& output = definition.outputs[index];
    for (std::size_t member = 0; member < node.outputs[index].size(); ++member) {
      labels.push_back(
          fmt::format("output {}{}", output.name, output.is_list ? fmt::format("[{}]", member) : ""));
    }
  }
  return labels;
}

void assign_dtypes(Operator& op, Node& node) {
  if (const Column* column = find_column(op.definition, node, false)) {
    for (std::size_t index = 0; index < node.outputs.size(); ++index) {
      for (NodeTensor& output : node.outputs[index])
        output.spec.dtype = (*column)[node.inputs.size() + index];
    }
  }
  const std::vector<std::optional<DType>> dtypes = op.infer_dtypes(node);
  const std::vector<NodeTensor*> outputs = flatten(node.outputs);
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    if (dtypes[index]) outputs[index]->spec.dtype = *dtypes[index];
  }
}

void assign_shapes(Operator& op, Node& node) {
  const std::vector<Shape> shapes = op.infer_shapes(node);
  const std::vector<NodeTensor*> outputs = flatten(node.outputs);
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    if (outputs[index]->spec.shape != kUnknownRank) continue;
    if (!is_well_formed(shapes[index])) {
      throw Fault({FindingKind::shape,
                   fmt::format("{}: shape inference gives {}, which is no shape",
                               output_labels(op.definition, node)[index], shape_text(shapes[index]))});
    }
    outputs[index]->set_shape(shapes[index]);
  }
}

std::vector<Finding> check_dtypes(Operator& op, const Node& node) {
  const std::vector<std::optional<DType>> dtypes = op.infer_dtypes(node);
  const std::vector<const NodeTensor*> outputs = flatten(node.outputs);
  std::vector<Finding> findings;
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    if (!dtypes[index] || *dtypes[index] == outputs[index]->spec.dtype) continue;
    findings.push_back(
        {FindingKind::dtype,
         fmt::format("{}: dtype inference gives {}, not {}", output_labels(op.definition, node)[index],
                     name(*dtypes[index]), name(outputs[index]->spec.dtype))});
  }
  return findings;
}

std::vector<Finding> check_shapes(Operator& op, const Node& node) {
  const std::vector<Shape> shapes = op.infer_shapes(node);
  const std::vector<const NodeTensor*> outputs = flatten(node.outputs);
  std::vector<Finding> findings;
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    const Shape& stated = outputs[index]->logical_shape();
    // What is stated for an output that depends on data is only its room.
    if (shapes[index] == stated || (outputs[index]->spec.shape_from_data && is_well_formed(shapes[index])))
      continue;
    findings.push_back(
        {FindingKind::shape,
         fmt::format("{}: shape inference gives {}, not {}", output_labels(op.definition, node)[index],
                     shape_text(shapes[index]), shape_text(stated)),
         index});
  }
  return findings;
}

std::vector<Finding> check_ranges(Operator& op, const Node& node) {
  const std::vector<ShapeRange> ranges = op.infer_ranges(node);
  const std::vector<const NodeTensor*> outputs = flatten(node.outputs);
  std::vector<Finding> findings;
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    const std::optional<ShapeRange>& stated = outputs[index]->range;
    const bool well_formed = is_well_formed(ranges[index].first) && is_well_formed(ranges[index].second);
    if (stated ? ranges[index] == *stated : well_formed) continue;
    findings.push_back(
        {FindingKind::shape, fmt::format("{}: range inference gives {}, {}",
                                         output_labels(op.definition, node)[index], range_text(ranges[index]),
                                         stated ? "not " + range_text(*stated) : "which is no range")});
  }
  return findings;
}

std::vector<Finding> check_dynamic_shapes(Operator& op, Node& node) {
  const Node view = compile_time_view(op.definition, node);
  const std::vector<Shape> shapes = op.infer_shapes(view);
  const std::vector<const NodeTensor*> inputs = flatten(view.inputs);
  const bool has_ranges =
      op.definition.infers_ranges && std::none_of(inputs.begin(), inputs.end(), [](const NodeTensor* input) {
        return input->spec.shape == kUnknownRank;
      });
  const std::vector<ShapeRange> ranges = has_ranges ? op.infer_ranges(view) : std::vector<ShapeRange>();
  const std::vector<NodeTensor*> outputs = flatten(node.outputs);
  const std::vector<std::string> labels = output_labels(op.definition, node);
  std::vector<Finding> findings;
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    const Shape& real = outputs[index]->logical_shape();
    outputs[index]->spec.dynamic_shape = shapes[index];
    if (outputs[index]->spec.shape_from_data) continue;
    if (!allows(shapes[index], real)) {
      findings.push_back({FindingKind::shape,
                          fmt::format("{}: with unknown dims, shape inference gives {}, which excludes {}",
                                      labels[index], shape_text(shapes[index]), shape_text(real))});
    } else if (has_ranges && !contains(ranges[index], real)) {
      findings.push_back(
          {FindingKind::shape, fmt::format("{}: range inference gives {}, which excludes {}", labels[index],
                                           range_text(ranges[index]), shape_text(real))});
    }
  }
  return findings;
}

}  // namespace opvet::ascendc
