// The vendor's unit tests state a node in one of two ways:
//   TilingContextPara("Add", {{shape, dtype, format, is_constant, &values}, ...}, {outputs}, {attributes},
//   ...) TilingContextFaker().InputShapes({...}).NodeInputTd(0, dtype, format, format).NodeAttrs({...})

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/files.h"
#include "base/text.h"
#include "inputs/overrides.h"
#include "opvet/codes.h"
#include "targets/ascendc/guess/likely_values.h"
#include "targets/ascendc/guess/sketch.h"
#include "targets/ascendc/guess/test_script.h"
#include "targets/ascendc/source/project.h"
#include "targets/ascendc/source/source_text.h"

namespace opvet::ascendc {
namespace {

constexpr double kMostElements = 1 << 19;
// Tests of tiny shapes are about corners, and say little about a kernel.
constexpr double kFewestUsefulElements = 32;

struct StatedTensor {
  std::optional<Shape> shape;
  Value dtype;
  Value format;
  Value constant;
};

struct StatedSide {
  std::vector<StatedTensor> tensors;
  Shape counts;  // The tensors of each parameter; empty when the test does not say.

  StatedTensor& at(const Value& index) {
    const std::size_t place = index.is_number() ? std::clamp<long double>(index.as_number(), 0, 255) : 0;
    if (place >= tensors.size()) tensors.resize(place + 1);
    return tensors[place];
  }
};

struct StatedNode {
  StatedSide inputs;
  StatedSide outputs;
  Value attributes = Value::dict();
};

bool is_integer(const Value& value) { return value.kind() == Value::Kind::integer; }

std::optional<Shape> integers(const Value& list) {
  if (!list.is_sequence() || !std::ranges::all_of(list.items(), is_integer)) return std::nullopt;
  Shape numbers;
  for (const Value& item : list.items()) numbers.push_back(static_cast<std::int64_t>(item.as_integer()));
  return numbers;
}

// A storage shape is a pair of shapes.
std::optional<Shape> stated_shape(const Value& value) {
  return integers(!value.items().empty() && value.items().back().is_sequence() ? value.items().back()
                                                                               : value);
}

std::optional<int> dtype_code(const Value& name) {
#define OPVET_CODE(type, code, bits) \
  if (name == Value::text("DT_" #type)) return code;
  OPVET_DATA_TYPES(OPVET_CODE)
  return std::nullopt;
}

void read_attributes(const Value& pairs, StatedNode& node) {
  for (const Value& pair : pairs.items()) {
    if (pair.items().size() == 2 && pair.items()[0].kind() == Value::Kind::text)
      node.attributes.set(pair.items()[0], pair.items()[1]);
  }
}

void read_parameters_call(const std::vector<Value>& arguments, StatedNode& node) {
  node = {};
  for (const auto& [side, list] : {std::pair{&node.inputs, &arguments[1]}, {&node.outputs, &arguments[2]}}) {
    for (const Value& tensor : list->items()) {
      std::vector<Value> fields = tensor.items();
      fields.resize(5);
      side->tensors.push_back({stated_shape(fields[0]), fields[1], fields[2], fields[4]});
    }
  }
  for (std::size_t index = 3; index < arguments.size(); ++index) {
    read_attributes(arguments[index], node);
    const std::optional<Shape> first = integers(arguments[index - 1]);
    const std::optional<Shape> second = integers(arguments[index]);
    if (index > 3 && first && second && node.inputs.counts.empty()) {
      node.inputs.counts = *first;
      node.outputs.counts = *second;
    }
  }
}

bool states_a_node(std::string_view call) {
  return call.ends_with("ContextPara") || call.ends_with("putShapes") || call.ends_with("putTd") ||
         call == "NodeAttrs" || call == "IrInstanceNum" || call.find("ConstInput") != call.npos;
}

StatedNode read_node(const std::vector<ScriptCall>& calls) {
  StatedNode node;
  for (const auto& [name, arguments] : calls) {
    if (arguments.empty()) continue;
    StatedSide& side = name.find("Output") == name.npos ? node.inputs : node.outputs;
    if (name.ends_with("ContextPara") && arguments.size() >= 3) read_parameters_call(arguments, node);
    if (name == "NodeAttrs") read_attributes(arguments[0], node);
    if (name == "IrInstanceNum") {
      node.inputs.counts = integers(arguments[0]).value_or(Shape());
      node.outputs.counts = integers(arguments.back()).value_or(Shape());
    }
    if (name.ends_with("putShapes")) {
      for (std::size_t index = 0; index < arguments[0].items().size(); ++index)
        side.at(Value::integer(index)).shape = stated_shape(arguments[0].items()[index]);
    }
    if (arguments.size() < 3 || !is_integer(arguments[0])) continue;
    if (name.ends_with("putTd")) {
      side.at(arguments[0]).dtype = arguments[1];
      side.at(arguments[0]).format = arguments.back();
    }
    if (name.find("ConstInput") != name.npos) side.at(arguments[0]).constant = arguments[2];
  }
  return node;
}

// The test's tensors for each parameter.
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

double elements_of(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies<double>());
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
  if (const std::optional<int> code = dtype_code(value)) value = Value::integer(*code);
  return fits_kind(value, attribute.kind) ? value : Value();
}

std::optional<Sketch> sketch_of(const StatedNode& node, const Definition& definition) {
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
  Sketch sketch{.column = std::ranges::max(definition.columns, {}, agreement), .from_unit_test = true};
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
  return sketch;
}

}  // namespace

std::vector<Sketch> sketches_from_unit_tests(const OperatorSource& source, const Definition& definition,
                                             const ChipModel& chip) {
  std::multimap<std::tuple<bool, bool, bool, double>, Sketch> ranked;
  for (const std::filesystem::path& file : files_in(source.folder / "tests", {".cpp", ".cc"}, true)) {
    const std::string text = read_file(file);
    if (definition.columns.empty() || text.find("Context") == std::string::npos) continue;
    const bool of_tiling = text.find("TilingContext") != std::string::npos;
    const bool of_another_chip = is_for_another_chip(file, chip);
    for (const std::vector<ScriptCall>& calls : read_test_script(text, states_a_node)) {
      const StatedNode node = read_node(calls);
      std::optional<Sketch> sketch = node.outputs.tensors.empty() && node.inputs.tensors.empty()
                                         ? std::nullopt
                                         : sketch_of(node, definition);
      if (!sketch) continue;
      const double elements = elements_of(largest_shape(*sketch));
      if (elements > kMostElements) continue;
      ranked.emplace(std::tuple(!of_tiling, of_another_chip, elements < kFewestUsefulElements, elements),
                     std::move(*sketch));
    }
  }
  std::vector<Sketch> sketches;
  for (auto& entry : ranked) sketches.push_back(std::move(entry.second));
  return sketches;
}

}  // namespace opvet::ascendc
