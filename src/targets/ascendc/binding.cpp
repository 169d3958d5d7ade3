#include "targets/ascendc/binding.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "base/spelling.h"
#include "inputs/overrides.h"

namespace opvet::ascendc {
namespace {

using Members = std::vector<TensorSpec>;

// Host code reads a few numbers from such an input; more than this is an absurd size, not a constant.
constexpr double kMostConstantElements = 1 << 20;

std::string parameter_names(const std::vector<Parameter>& parameters) {
  std::vector<std::string_view> names;
  names.reserve(parameters.size());
  for (const Parameter& parameter : parameters) names.push_back(parameter.name);
  return fmt::format("{}", fmt::join(names, ", "));
}

bool is_updated_input(const Members& members) {
  return !members.empty() &&
         std::ranges::all_of(members, [](const TensorSpec& spec) { return spec.reuses.has_value(); });
}

// The row's tensors for each of these parameters, as far as it lists them.
std::vector<Members> listed_members(const Case& c, const Definition& definition, bool inputs) {
  const std::vector<Parameter>& parameters = inputs ? definition.inputs : definition.outputs;
  std::vector<Members> listed;
  for (const Slot& slot : c.slots) {
    if ((slot.role == Role::input) != inputs) continue;
    const auto first = c.tensors.begin() + static_cast<std::ptrdiff_t>(slot.first);
    listed.emplace_back(first, first + static_cast<std::ptrdiff_t>(slot.count));
  }
  // Tables also write the members of an operator's only list side by side.
  const auto is_list = [](const Parameter& parameter) { return parameter.is_list; };
  if (std::count_if(parameters.begin(), parameters.end(), is_list) == 1) {
    const auto list = std::find_if(parameters.begin(), parameters.end(), is_list) - parameters.begin();
    while (listed.size() > parameters.size()) {
      listed[list].insert(listed[list].end(), listed[list + 1].begin(), listed[list + 1].end());
      listed.erase(listed.begin() + list + 1);
    }
  }
  const char* side = inputs ? "inputs" : "outputs";
  if (listed.size() > parameters.size() &&
      !std::all_of(listed.begin() + std::ssize(parameters), listed.end(), is_updated_input)) {
    if (parameters.empty()) {
      throw Error(
          "the row has {}, and {} has none{}", side, definition.type,
          inputs ? "" : "; if it updates an input, give that input's index in output_inplace_indexes");
    }
    throw Error("the row has {} {}, and {} has {}: {}", listed.size(), side, definition.type,
                parameters.size(), parameter_names(parameters));
  }
  for (std::size_t index = 0; index < std::min(listed.size(), parameters.size()); ++index) {
    if (listed[index].size() > 1 && !parameters[index].is_list) {
      throw Error("the row gives {} tensors for '{}', which is not a list", listed[index].size(),
                  parameters[index].name);
    }
  }
  return listed;
}

void add_slot(Case& c, const Parameter& parameter, Role role, Members members) {
  const Slot::Form form = parameter.is_list ? Slot::Form::list
                          : members.empty() ? Slot::Form::absent
                                            : Slot::Form::single;
  c.add_slot(parameter.name, form, role, std::move(members));
}

// The first column that has the dtypes of the inputs that are listed, else the first of all.
const Column& likely_column(const Definition& definition, const std::vector<Members>& inputs) {
  if (definition.columns.empty()) throw Skip("{} has no dtypes that a tensor can hold", definition.type);
  Node node;
  for (const Members& members : inputs) {
    auto& port = node.inputs.emplace_back();
    for (const TensorSpec& spec : members) port.push_back({spec});
  }
  const Column* column = find_column(definition, node, false);
  return column != nullptr ? *column : definition.columns.front();
}

// The graph engine sets `N` to the length of an operator's list, so tables leave it out.
void count_list_members(const Definition& definition, const std::vector<Members>& inputs, Case& c) {
  const auto attribute = std::ranges::find(definition.attributes, "N", &Attribute::name);
  const auto list = std::ranges::find_if(definition.inputs, &Parameter::is_list) - definition.inputs.begin();
  if (attribute != definition.attributes.end() && attribute->kind == "int" &&
      c.attributes.find("N") == nullptr && list < std::min(std::ssize(definition.inputs), std::ssize(inputs)))
    c.attributes.set("N", Value::integer(std::ssize(inputs[list])));
}

// Tables often repeat the data's dtype for a constant such as an axis, which the operator takes in no such
// dtype.
void retype_constants(const Definition& definition, const Case& c, std::vector<Members>& inputs) {
  for (std::size_t index = 0; index < std::min(inputs.size(), definition.inputs.size()); ++index) {
    const Parameter& input = definition.inputs[index];
    if (!input.value_needed || find_override(c, {input.name}) == nullptr) continue;
    const auto is_integer = [&](const Column& column) { return is_integral(column[index]); };
    for (TensorSpec& spec : inputs[index]) {
      if (is_floating(spec.dtype) && !definition.columns.empty() &&
          std::ranges::all_of(definition.columns, is_integer))
        spec.dtype = definition.columns.front()[index];
    }
  }
}

Shape read_shape(const Value& dims) {
  if (!dims.is_sequence()) throw Error("expected a shape, found {}", dims.repr());
  Shape shape;
  for (const Value& dim : dims.items()) shape.push_back(dim.is_none() ? -1 : dim.as_int64());
  return shape;
}

Tensor constant_of(const Case& c, const Slot& slot, std::size_t member) {
  const TensorSpec& spec = c.tensors[slot.first + member];
  const Value* attribute = find_override(c, slot);
  double elements = 1;
  for (const std::int64_t dim : spec.shape) elements *= static_cast<double>(dim);
  if (attribute == nullptr || !is_known(spec.shape) || elements > kMostConstantElements) return {};
  Tensor values = Tensor::allocate(spec.dtype, spec.shape);
  apply_override(*attribute, slot, member, values);
  return values;
}

// An attribute that is dropped would leave the kernel, but not its golden, with a default.
void match_attributes(const Definition& definition, Case& c) {
  Case undeclared{.kind = c.kind, .attributes = c.attributes};
  for (const Parameter& input : definition.inputs) undeclared.attributes.erase(input.name);
  for (const Attribute& attribute : definition.attributes) undeclared.attributes.erase(attribute.name);
  std::vector<std::string> left_out;
  for (const Attribute& attribute : definition.attributes) {
    if (c.attributes.find(attribute.name) != nullptr) continue;
    if (const Value* spelt_otherwise = find_override(undeclared, {attribute.name})) {
      c.attributes.set(attribute.name, *spelt_otherwise);
    } else {
      left_out.push_back(attribute.name);
    }
  }
  for (const auto& field : undeclared.attributes.as_fields()) {
    if (const std::string* meant = misspelt_name(field.first, left_out))
      throw Error("{} has no attribute '{}'; did you mean '{}'?", definition.type, field.first, *meant);
  }
}

}  // namespace

void match_slots(const Definition& definition, Case& c) {
  match_attributes(definition, c);
  std::vector<Members> inputs = listed_members(c, definition, true);
  std::vector<Members> outputs = listed_members(c, definition, false);
  retype_constants(definition, c, inputs);
  count_list_members(definition, inputs, c);
  const Column& column = likely_column(definition, inputs);
  const std::size_t listed_inputs = inputs.size();
  const std::size_t listed_outputs = outputs.size();
  inputs.resize(definition.inputs.size());
  outputs.resize(std::max(outputs.size(), definition.outputs.size()));
  c.slots.clear();
  c.tensors.clear();

  for (std::size_t index = 0; index < inputs.size(); ++index) {
    const Parameter& input = definition.inputs[index];
    const Value* constant = find_override(c, {input.name});
    if (index >= listed_inputs && constant != nullptr) {
      inputs[index].push_back({.dtype = column[index], .shape = literal_shape(*constant)});
    }
    for (TensorSpec& spec : inputs[index]) spec.structural |= input.value_needed || constant != nullptr;
    add_slot(c, input, Role::input, std::move(inputs[index]));
  }
  for (std::size_t index = 0; index < definition.outputs.size(); ++index) {
    const Parameter& output = definition.outputs[index];
    if (index >= listed_outputs && !output.optional) {
      outputs[index].push_back({.dtype = column[inputs.size() + index], .shape = kUnknownRank});
    }
    const auto namesake = std::find_if(c.slots.begin(), c.slots.end(),
                                       [&](const Slot& slot) { return slot.name == output.name; });
    for (std::size_t member = 0; member < outputs[index].size(); ++member) {
      TensorSpec& spec = outputs[index][member];
      spec.shape_from_data |= output.shape_from_data;
      if (!spec.reuses && namesake != c.slots.end() && member < namesake->count)
        spec.reuses = namesake->first + member;
    }
    add_slot(c, output, Role::output, std::move(outputs[index]));
  }
  for (Members& members : std::span(outputs).subspan(definition.outputs.size())) {
    for (TensorSpec& spec : members) {
      if (spec.shape == kUnknownRank) spec.shape = c.tensors.at(*spec.reuses).shape;
    }
    const Parameter& input = definition.inputs[c.tensors.at(*members[0].reuses).slot];
    add_slot(c, input, Role::output, std::move(members));
  }
}

Node make_node(const Definition& definition, const Case& c, const Tensors& staged) {
  Node node{.attributes = c.attributes};
  std::vector<bool> updated = c.updated_inputs();
  for (const TensorSpec& spec : c.tensors) {
    if (spec.reuses) updated[*spec.reuses] = true;
  }
  for (const Slot& slot : c.slots) {
    const bool is_input = slot.role == Role::input;
    const bool value_needed = is_input && definition.inputs[node.inputs.size()].value_needed;
    Ports& side = is_input                                          ? node.inputs
                  : node.outputs.size() < definition.outputs.size() ? node.outputs
                                                                    : node.updated_inputs;
    std::vector<NodeTensor>& port = side.emplace_back();
    for (std::size_t member = 0; member < slot.count; ++member) {
      NodeTensor& tensor = port.emplace_back(NodeTensor{c.tensors[slot.first + member]});
      tensor.updated = updated[slot.first + member];
      if (staged.empty()) {
        if (value_needed) tensor.memory = constant_of(c, slot, member);
        continue;
      }
      // A hook or a probe may have changed it.
      tensor.memory = staged[slot.first + member];
      tensor.spec.dtype = tensor.memory.dtype;
      if (tensor.memory.shape != tensor.spec.shape) tensor.set_shape(tensor.memory.shape);
    }
  }
  return node;
}

void store_outputs(const Node& node, Case& c) {
  const std::vector<const NodeTensor*> outputs = flatten(node.outputs);
  const std::size_t first = flatten(node.inputs).size();
  for (std::size_t index = 0; index < outputs.size(); ++index)
    c.tensors[first + index] = outputs[index]->spec;
}

bool read_ranges(const Case& c, const char* column, Ports& ports) {
  const Value& stated = c.options.cell(column);
  if (stated.is_none()) return false;
  const std::vector<NodeTensor*> tensors = flatten(ports);
  try {
    if (!stated.is_sequence() || stated.items().size() != tensors.size()) {
      throw Error("it needs an entry for each of the {} tensors", tensors.size());
    }
    for (std::size_t index = 0; index < tensors.size(); ++index) {
      const Value& range = stated.items()[index];
      if (range.is_none()) continue;
      if (range.items().size() != 2) throw Error("{} is not a pair", range.repr());
      tensors[index]->range = {read_shape(range.items()[0]), read_shape(range.items()[1])};
    }
  } catch (const Error& error) {
    throw Error("{} holds (least shape, greatest shape) or None per tensor: {}", column, error.what());
  }
  return true;
}

}  // namespace opvet::ascendc
