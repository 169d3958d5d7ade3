#include "targets/ascendc/guess/stated_node.h"

#include <algorithm>
#include <numeric>

#include "inputs/overrides.h"
#include "opvet/codes.h"
#include "targets/ascendc/guess/likely_values.h"

namespace opvet::ascendc {
namespace {

constexpr double kMostElements = 1 << 19;

std::optional<int> dtype_code(const Value& name) {
#define OPVET_CODE(type, code, bits) \
  if (name == Value::text("DT_" #type)) return code;
  OPVET_DATA_TYPES(OPVET_CODE)
  return std::nullopt;
}

// The stated tensors for each parameter.
std::vector<std::vector<StatedTensor>> by_parameter(const StatedSide& side,
                                                    const std::vector<Parameter>& parameters) {
  const std::int64_t lists = std::ranges::count(parameters, true, &Parameter::is_list);
  const std::int64_t spare = std::max<std::int64_t>(std::ssize(side.tensors) - std::ssize(parameters), 0);
  const bool counted =
      side.counts.size() == parameters.size() &&
      std::reduce(side.counts.begin(), side.counts.end(), 0.0) == static_cast<double>(side.tensors.size());
  std::vector<std::vector<StatedTensor>> all(parameters.size());
  std::size_t next = 0;
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    std::int64_t count = counted ? side.counts[index] : 1 + (parameters[index].is_list ? spare / lists : 0);
    for (; count > 0 && next < side.tensors.size(); --count, ++next) {
      if (side.tensors[next].shape && (parameters[index].is_list || all[index].empty()))
        all[index].push_back(side.tensors[next]);
    }
  }
  return all;
}

Shape largest_shape(const Sketch& sketch) {
  Shape largest;
  for (const Sketch::Parameter& parameter : sketch.parameters) {
    for (const Shape& shape : parameter.members) {
      if (elements_of(shape) > elements_of(largest)) largest = shape;
    }
  }
  return largest;
}

// Equal dims are taken to be one size. Outer ones go first, since the inner ones are more often tied to
// others.
void scale_down(Sketch& sketch) {
  for (Shape largest; elements_of(largest = largest_shape(sketch)) > kMostElements;) {
    const auto outer = std::ranges::find_if(largest, [](std::int64_t dim) { return dim > 4; });
    if (outer == largest.end()) return;
    for (Sketch::Parameter& parameter : sketch.parameters) {
      for (Shape& shape : parameter.members)
        std::ranges::replace(shape, *outer, std::max<std::int64_t>(*outer / 4, 2));
    }
  }
}

bool fits_kind(const Value& value, std::string_view kind) {
  constexpr std::string_view kListOf = "list of ";
  if (!kind.starts_with(kListOf))
    return kind == "string" ? value.kind() == Value::Kind::text : value.is_number();
  const auto fits = [&](const Value& item) { return fits_kind(item, kind.substr(kListOf.size())); };
  return value.is_sequence() && std::ranges::all_of(value.items(), fits);
}

// Tests give attributes by their place, and so are free with the names.
Value stated_attribute(const StatedNode& node, const Definition& definition, std::size_t index) {
  const Attribute& attribute = definition.attributes[index];
  Value value = node.attributes.get(attribute.name);
  if (value.is_none() && index < node.attributes.items().size()) value = node.attributes.items()[index];
  return as_attribute(std::move(value), attribute.kind);
}

// A test may state one member of a list, and their number in the attribute N.
void lengthen_lists(Sketch& sketch, const Definition& definition) {
  constexpr long double kLongest = 64;
  const Value& length =
      sketch.attributes.find("N") != nullptr ? sketch.attributes.get("N") : sketch.attributes.get("n");
  if (!length.is_number() || length.as_number() < 1 || length.as_number() > kLongest) return;
  for (std::size_t index = 0; index < definition.inputs.size(); ++index) {
    std::vector<Shape>& members = sketch.parameters[index].members;
    if (definition.inputs[index].is_list && members.size() == 1)
      members.resize(static_cast<std::size_t>(length.as_number()), Shape(members[0]));
  }
}

}  // namespace

double elements_of(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies<double>());
}

double largest_size(const Sketch& sketch) { return elements_of(largest_shape(sketch)); }

std::optional<Shape> integers(const Value& list) {
  if (!list.is_sequence()) return std::nullopt;
  Shape numbers;
  for (const Value& item : list.items()) {
    if (item.kind() != Value::Kind::integer) return std::nullopt;
    numbers.push_back(static_cast<std::int64_t>(item.as_integer()));
  }
  return numbers;
}

Value as_attribute(Value value, std::string_view kind) {
  if (const std::optional<int> code = dtype_code(value)) value = Value::integer(*code);
  return fits_kind(value, kind) ? value : Value();
}

std::optional<Sketch> sketch_of(const StatedNode& node, const Definition& definition, Sketch::Origin origin) {
  if (definition.columns.empty() || (node.inputs.tensors.empty() && node.outputs.tensors.empty()))
    return std::nullopt;
  std::vector<std::vector<StatedTensor>> stated = by_parameter(node.inputs, definition.inputs);
  std::ranges::move(by_parameter(node.outputs, definition.outputs), std::back_inserter(stated));
  const auto agreement = [&](const Column& column) {
    int agreeing = 0;
    for (std::size_t index = 0; index < stated.size(); ++index) {
      if (!stated[index].empty() && dtype_code(stated[index][0].dtype) == info(column[index]).acl_id)
        ++agreeing;
    }
    return agreeing;
  };
  Sketch sketch{.column = std::ranges::max(definition.columns, {}, agreement), .origin = origin};
  for (const std::vector<StatedTensor>& members : stated) {
    const std::size_t index = sketch.parameters.size();
    const bool is_input = index < definition.inputs.size();
    Sketch::Parameter& parameter = sketch.parameters.emplace_back();
    for (const StatedTensor& member : members) {
      if (std::ranges::all_of(*member.shape, [](std::int64_t dim) { return dim > 0; }))
        parameter.members.push_back(*member.shape);
      if (member.format.kind() == Value::Kind::text && member.format.as_text().starts_with("FORMAT_"))
        parameter.format = member.format.as_text().substr(7);
    }
    if (!is_input) continue;
    if (parameter.members.empty() && !definition.inputs[index].optional) return std::nullopt;
    if (parameter.members.size() != 1) continue;
    const Value& constant = members[0].constant;
    const bool is_numbers =
        constant.is_number() || (!constant.items().empty() && fits_kind(constant, "list of int"));
    if (is_numbers) {
      parameter.constant = constant;
      if (constant.is_sequence() &&
          static_cast<double>(constant.items().size()) != elements_of(parameter.members[0]))
        parameter.members[0] = {std::ssize(constant.items())};
    }
  }
  scale_down(sketch);
  const Shape main = largest_shape(sketch);
  if (elements_of(main) > kMostElements) return std::nullopt;
  for (std::size_t index = 0; index < definition.inputs.size(); ++index) {
    Sketch::Parameter& parameter = sketch.parameters[index];
    if (parameter.members.empty() || !parameter.constant.is_none() || !definition.inputs[index].value_needed)
      continue;
    const Spread spread = elements_of(parameter.members[0]) == 1 ? Spread::single : Spread::per_axis;
    parameter.constant = *likely_constant(definition.inputs[index], main, spread);
    parameter.members = {literal_shape(parameter.constant)};
  }
  for (std::size_t index = 0; index < definition.attributes.size(); ++index) {
    const Attribute& attribute = definition.attributes[index];
    Value value = stated_attribute(node, definition, index);
    if (value.is_none()) value = likely_attribute(attribute, main, sketch.column.back(), Defaults::kept);
    sketch.attributes.set(attribute.name, std::move(value));
  }
  lengthen_lists(sketch, definition);
  return sketch;
}

}  // namespace opvet::ascendc
