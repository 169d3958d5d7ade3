// The vendor's unit tests state a node in one of two ways:
//   TilingContextPara("Add", {{shape, dtype, format, is_constant, &values}, ...}, {outputs}, {attributes},
//   ...) TilingContextFaker().InputShapes({...}).NodeInputTd(0, dtype, format, format).NodeAttrs({...})

#include <algorithm>
#include <map>

#include "base/files.h"
#include "targets/ascendc/guess/stated_node.h"
#include "targets/ascendc/guess/test_script.h"
#include "targets/ascendc/source/project.h"
#include "targets/ascendc/source/source_text.h"

namespace opvet::ascendc {
namespace {

// Tests of tiny shapes are about corners, and say little about a kernel.
constexpr double kFewestUsefulElements = 32;

StatedTensor& tensor_at(StatedSide& side, const Value& index) {
  const std::size_t place = std::clamp<long double>(index.as_number(), 0, 255);
  if (place >= side.tensors.size()) side.tensors.resize(place + 1);
  return side.tensors[place];
}

// A storage shape is a pair of shapes.
std::optional<Shape> stated_shape(const Value& value) {
  return integers(!value.items().empty() && value.items().back().is_sequence() ? value.items().back()
                                                                               : value);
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
  for (const auto& [name, arguments, unused] : calls) {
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
        tensor_at(side, Value::integer(index)).shape = stated_shape(arguments[0].items()[index]);
    }
    if (arguments.size() < 3 || arguments[0].kind() != Value::Kind::integer) continue;
    if (name.ends_with("putTd")) {
      tensor_at(side, arguments[0]).dtype = arguments[1];
      tensor_at(side, arguments[0]).format = arguments.back();
    }
    if (name.find("ConstInput") != name.npos) tensor_at(side, arguments[0]).constant = arguments[2];
  }
  return node;
}

}  // namespace

std::vector<Sketch> sketches_from_unit_tests(const OperatorSource& source, const Definition& definition,
                                             const ChipModel& chip) {
  std::multimap<std::tuple<bool, bool, bool, double>, Sketch> ranked;
  for (const std::filesystem::path& file : files_in(source.folder / "tests", {".cpp", ".cc"}, true)) {
    const std::string text = read_file(file);
    if (text.find("Context") == std::string::npos) continue;
    const bool of_tiling = text.find("TilingContext") != std::string::npos;
    const bool of_another_chip = is_for_another_chip(file, chip);
    for (const std::vector<ScriptCall>& calls : read_test_script(text, states_a_node)) {
      std::optional<Sketch> sketch = sketch_of(read_node(calls), definition, Sketch::Origin::unit_test);
      if (!sketch) continue;
      const double elements = largest_size(*sketch);
      ranked.emplace(std::tuple(!of_tiling, of_another_chip, elements < kFewestUsefulElements, elements),
                     std::move(*sketch));
    }
  }
  std::vector<Sketch> sketches;
  for (auto& entry : ranked) sketches.push_back(std::move(entry.second));
  return sketches;
}

}  // namespace opvet::ascendc
