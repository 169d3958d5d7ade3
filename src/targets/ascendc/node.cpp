#include "targets/ascendc/node.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/error.h"

namespace opvet::ascendc {
namespace {

using nlohmann::json;
using Bytes = std::vector<unsigned char>;

constexpr std::string_view kListOf = "list of ";
constexpr std::size_t kColumnsShown = 8;

template <class Number>
void append(Bytes& bytes, Number number) {
  const auto* first = reinterpret_cast<const unsigned char*>(&number);
  bytes.insert(bytes.end(), first, first + sizeof(number));
}

void append_element(Bytes& bytes, std::string_view kind, const Value& value) {
  if (kind == "string") {
    bytes.insert(bytes.end(), value.as_text().begin(), value.as_text().end());
    bytes.push_back(0);
  } else if (kind == "float") {
    append(bytes, static_cast<float>(value.as_number()));
  } else if (kind == "bool") {
    append(bytes, value.as_number() != 0);
  } else if (value.kind() == Value::Kind::real && std::abs(value.as_number()) < 0x1p63L &&
             value.as_number() == std::trunc(value.as_number())) {
    append(bytes, static_cast<std::int64_t>(value.as_number()));
  } else {
    append(bytes, value.as_int64());
  }
}

json attribute_request(std::string_view kind, const Value& value) {
  Bytes bytes;
  if (!kind.starts_with(kListOf)) {
    append_element(bytes, kind, value);
    // The runtime pads its values too, and operators read a bool as an integer.
    bytes.resize(std::max(bytes.size(), sizeof(std::int64_t)));
    return {{"bytes", bytes}};
  }
  kind.remove_prefix(kListOf.size());
  const std::vector<Value> items = value.is_sequence() ? value.items() : std::vector<Value>{value};
  if (kind.starts_with(kListOf)) {
    json rows = json::array();
    for (const Value& row : items) rows.push_back(attribute_request(kind, row));
    return {{"rows", rows}};
  }
  for (const Value& item : items) append_element(bytes, kind, item);
  return {{"count", items.size()}, {"bytes", bytes}};
}

json ports_request(const std::vector<Parameter>& parameters, const Ports& ports, Host& host) {
  json all = json::array();
  for (std::size_t index = 0; index < ports.size(); ++index) {
    json members = json::array();
    for (const NodeTensor& tensor : ports[index]) {
      json member = {{"type", info(tensor.spec.dtype).acl_id},
                     {"format", format_code(tensor.spec.format)},
                     {"original_format", format_code(tensor.spec.original_format)},
                     {"shape", tensor.spec.shape},
                     {"original_shape", tensor.logical_shape()}};
      if (tensor.range) member["range"] = *tensor.range;
      if (parameters[index].value_needed && tensor.memory.present())
        member["values"] = host.send(tensor.memory);
      members.push_back(std::move(member));
    }
    all.push_back(std::move(members));
  }
  return all;
}

bool fits(const Ports& ports, std::span<const DType> dtypes) {
  for (std::size_t index = 0; index < ports.size(); ++index) {
    for (const NodeTensor& tensor : ports[index]) {
      if (tensor.spec.dtype != dtypes[index]) return false;
    }
  }
  return true;
}

std::string signature(const std::vector<std::string_view>& names, std::size_t inputs) {
  return fmt::format("({}) -> ({})", fmt::join(std::span(names).first(inputs), ", "),
                     fmt::join(std::span(names).subspan(inputs), ", "));
}

bool has_each_dtype(const Definition& definition, const Node& node) {
  Ports ports = node.inputs;
  ports.insert(ports.end(), node.outputs.begin(), node.outputs.end());
  for (std::size_t index = 0; index < ports.size(); ++index) {
    const auto has_it = [&](const Column& column) {
      return fits({ports[index]}, std::span(column).subspan(index));
    };
    if (std::ranges::none_of(definition.columns, has_it)) return false;
  }
  return true;
}

// The case's own value, else the default; null when there is neither.
const Value* attribute_value(const Attribute& attribute, const Node& node) {
  const Value* stated = node.attributes.find(attribute.name);
  if (stated != nullptr && !stated->is_none()) return stated;
  return attribute.fallback.is_none() ? nullptr : &attribute.fallback;
}

}  // namespace

void NodeTensor::set_shape(Shape shape) {
  spec.shape = std::move(shape);
  spec.original_shape.reset();
}

std::vector<NodeTensor*> flatten(Ports& ports) {
  std::vector<NodeTensor*> all;
  for (std::vector<NodeTensor>& members : ports) {
    for (NodeTensor& member : members) all.push_back(&member);
  }
  return all;
}

std::vector<const NodeTensor*> flatten(const Ports& ports) {
  const std::vector<NodeTensor*> all = flatten(const_cast<Ports&>(ports));
  return {all.begin(), all.end()};
}

bool Node::inputs_known() const {
  const std::vector<const NodeTensor*> all = flatten(inputs);
  return std::all_of(all.begin(), all.end(),
                     [](const NodeTensor* tensor) { return is_known(tensor->spec.shape); });
}

bool values_known(const Definition& definition, const Node& node) {
  for (std::size_t index = 0; index < node.inputs.size(); ++index) {
    for (const NodeTensor& input : node.inputs[index]) {
      if (definition.inputs[index].value_needed && !input.memory.present()) return false;
    }
  }
  return true;
}

const Column* find_column(const Definition& definition, const Node& node, bool with_outputs) {
  for (const Column& column : definition.columns) {
    if (!fits(node.inputs, column)) continue;
    if (!with_outputs || fits(node.outputs, std::span(column).subspan(node.inputs.size()))) return &column;
  }
  return nullptr;
}

std::string unregistered_dtypes(const Definition& definition, const Node& node) {
  std::vector<std::string_view> given;
  for (const NodeTensor* tensor : flatten(node.inputs)) given.push_back(name(tensor->spec.dtype));
  const std::size_t inputs = given.size();
  for (const NodeTensor* tensor : flatten(node.outputs)) given.push_back(name(tensor->spec.dtype));
  std::vector<std::string> registered;
  for (const Column& column : definition.columns) {
    std::vector<std::string_view> names;
    for (const DType dtype : column) names.push_back(name(dtype));
    registered.push_back(registered.size() < kColumnsShown ? signature(names, definition.inputs.size())
                                                           : "...");
    if (registered.size() > kColumnsShown) break;
  }
  return fmt::format("the definition has no {}; it has {}", signature(given, inputs),
                     fmt::join(registered, ", "));
}

void check_against_definition(const Definition& definition, const Node& node, Combinations allowed) {
  for (std::size_t index = 0; index < definition.inputs.size(); ++index) {
    const Parameter& input = definition.inputs[index];
    if (node.inputs[index].empty() && !input.optional && !input.is_list) {
      throw Refusal(fmt::format("the definition requires the input '{}'", input.name));
    }
  }
  for (const Attribute& attribute : definition.attributes) {
    if (attribute.required && attribute_value(attribute, node) == nullptr) {
      throw Refusal(fmt::format("the definition requires the attribute '{}'", attribute.name));
    }
  }
  if (allowed == Combinations::any && has_each_dtype(definition, node)) return;
  if (find_column(definition, node) == nullptr) throw Refusal(unregistered_dtypes(definition, node));
}

json node_request(const Definition& definition, const Node& node, Host& host) {
  json attributes = json::array();
  for (const Attribute& attribute : definition.attributes) {
    const Value* value = attribute_value(attribute, node);
    try {
      attributes.push_back(value == nullptr ? json() : attribute_request(attribute.kind, *value));
    } catch (const Error& error) {
      throw Error("the attribute '{}' is declared as {}: {}", attribute.name, attribute.kind, error.what());
    }
  }
  return {{"inputs", ports_request(definition.inputs, node.inputs, host)},
          {"outputs", ports_request(definition.outputs, node.outputs, host)},
          {"attributes", attributes}};
}

}  // namespace opvet::ascendc
