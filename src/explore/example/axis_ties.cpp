#include "explore/example/axis_ties.h"

#include <algorithm>
#include <optional>
#include <span>

#include "run/case_parts.h"

namespace opvet {
namespace {

// Nothing where the attribute names no axis of the whole.
std::optional<Shape> tied_shape(const Case& c, const AxisTie& tie) {
  const Shape& whole = c.tensors[tie.whole].shape;
  const Value& named = c.attributes.get(tie.attribute);
  if (named.kind() != Value::Kind::integer) return std::nullopt;
  const std::int64_t axis = named.as_int64() + (named.as_int64() < 0 ? std::ssize(whole) : 0);
  if (axis < 0 || axis >= std::ssize(whole)) return std::nullopt;
  Shape shape(whole.size(), 1);
  shape[axis] = whole[axis];
  return shape;
}

bool holds(const Case& c, const AxisTie& tie) { return tied_shape(c, tie) == c.tensors[tie.input].shape; }

// The shapes may fit the axis by chance, so the option as it was remains its other reading.
void take_along(const std::vector<AxisTie>& ties, Option& option) {
  option.otherwise = option.apply;
  option.apply = [ties, change = option.apply](Case& c) {
    std::vector<AxisTie> held = ties;
    std::erase_if(held, [&](const AxisTie& tie) { return !holds(c, tie); });
    change(c);
    for (const AxisTie& tie : held) {
      if (auto shape = tied_shape(c, tie)) reshape_input(c.tensors[tie.input], std::move(*shape));
    }
  };
}

}  // namespace

std::vector<AxisTie> axis_ties(const Case& row) {
  const std::vector<std::size_t> inputs = free_inputs(row);
  std::vector<AxisTie> ties;
  // Indices along an axis, or the members of a list to be joined, may have any length.
  if (inputs.empty() || has_structure(row)) return ties;
  const TensorSpec& whole = row.tensors[inputs[0]];
  for (const Value& key : row.attributes.keys()) {
    for (const std::size_t input : inputs) {
      const TensorSpec& part = row.tensors[input];
      const AxisTie tie{input, inputs[0], key.as_text()};
      if (is_axis_attribute(tie.attribute) && part.slot != whole.slot && part.shape != whole.shape &&
          element_count(part.shape) > 1 && holds(row, tie))
        ties.push_back(tie);
    }
  }
  return ties;
}

void keep_axis_ties(const Case& row, std::vector<Knob>& knobs) {
  const std::vector<AxisTie> ties = axis_ties(row);
  if (ties.empty()) return;
  for (Knob& knob : knobs) {
    if (knob.aspect != Aspect::ranks && std::ranges::count(ties, knob.argument, &AxisTie::attribute) == 0)
      continue;
    // With no other axis, nothing would be left for one value to serve.
    std::erase_if(knob.options, [](const Option& option) { return option.is_flat; });
    for (Option& option : std::span(knob.options).subspan(1)) take_along(ties, option);
  }
}

}  // namespace opvet
