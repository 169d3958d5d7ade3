// The vendor's examples call an operator in one of two ways:
//   CreateAclTensor(values, shape, &memory, dtype, &x); aclnnAddGetWorkspaceSize(x, ..., y, &size,
//   &executor); ADD_INPUT(1, x, dtype, shape); ADD_INPUT_ATTR(axis, 0); add.set_attr_axis(0); ADD_OUTPUT(1,
//   y, dtype, shape);

#include <algorithm>
#include <map>

#include "base/files.h"
#include "base/text.h"
#include "targets/ascendc/guess/likely_values.h"
#include "targets/ascendc/guess/stated_node.h"
#include "targets/ascendc/guess/test_script.h"

namespace opvet::ascendc {
namespace {

constexpr std::string_view kFirstPhase = "GetWorkspaceSize";
constexpr std::string_view kSetter = "set_attr_";
constexpr std::size_t kMostListedValues = 256;

// What an example hands to the operator: tensors, a value, or neither.
struct Handed {
  std::string name;
  std::vector<StatedTensor> tensors;
  Value value;
};

bool makes_a_tensor(std::string_view call) {
  return call.starts_with("Create") && call.find("Tensor") != call.npos && call.find("List") == call.npos;
}

bool is_example_call(std::string_view call) {
  return makes_a_tensor(call) || call.ends_with(kFirstPhase) || call.starts_with("ADD_") ||
         call.starts_with(kSetter);
}

bool is_text_with(const Value& value, std::string_view start) {
  return value.kind() == Value::Kind::text && value.as_text().starts_with(start);
}

// As in `std::vector<int> values(count, 7)`.
bool is_filled_vector(const Value& value) {
  return value.kind() == Value::Kind::tuple && value.items().size() == 2;
}

StatedTensor described_tensor(std::span<const Value> arguments) {
  StatedTensor tensor;
  for (const Value& argument : arguments) {
    if (!tensor.shape && argument.kind() == Value::Kind::list) tensor.shape = integers(argument);
    if (is_text_with(argument, "DT_")) tensor.dtype = argument;
    if (is_text_with(argument, "FORMAT_")) tensor.format = argument;
  }
  return tensor;
}

// Only indices, sizes and single numbers are kept. For other data, random values are the better test.
void take_values(const Value& values, StatedTensor& tensor) {
  if (!tensor.shape) return;
  const double elements = elements_of(*tensor.shape);
  const bool steers = is_text_with(tensor.dtype, "DT_INT32") || is_text_with(tensor.dtype, "DT_INT64");
  // 16-bit floats are often written as their bits.
  if (!steers && (elements > 1 || tensor.dtype != Value::text("DT_FLOAT"))) return;
  if (is_filled_vector(values)) {
    tensor.constant = values.items()[1];
  } else if (static_cast<double>(values.items().size()) == elements && elements <= kMostListedValues) {
    tensor.constant = values;
  }
}

StatedTensor made_tensor(const ScriptCall& call) {
  const bool has_values = call.arguments.size() > 1 && call.arguments[1].kind() == Value::Kind::list;
  StatedTensor tensor = described_tensor(std::span(call.arguments).subspan(has_values ? 1 : 0));
  if (has_values) take_values(call.arguments[0], tensor);
  return tensor;
}

void hand_over(const Value& argument, const std::vector<ScriptCall>& calls, Handed& handed) {
  constexpr std::size_t kArgumentsOfCreateTensor = 9;
  if (argument.kind() == Value::Kind::dict) {
    handed.tensors.push_back(made_tensor(calls.at(argument.at("call").as_int64())));
  } else if (argument.kind() == Value::Kind::tuple && argument.items().size() == kArgumentsOfCreateTensor) {
    handed.tensors.push_back(described_tensor(argument.items()));
  } else if (argument.kind() == Value::Kind::tuple && argument.items().size() == 2) {
    // aclCreateScalar, or one of the calls that make an array or a list of tensors.
    const Value& content = argument.items()[0];
    const std::optional<Shape> filling = is_filled_vector(content) ? integers(content) : std::nullopt;
    if (filling && (*filling)[0] >= 0 && (*filling)[0] <= std::int64_t{kMostListedValues}) {
      handed.value = Value::sequence(Value::Kind::list, std::vector((*filling)[0], content.items()[1]));
    } else {
      hand_over(content, calls, handed);
    }
  } else if (!argument.items().empty() && argument.items()[0].kind() == Value::Kind::dict) {
    for (const Value& member : argument.items()) hand_over(member, calls, handed);
  } else {
    handed.value = argument;
  }
}

std::vector<Handed> handed_to_api(const ScriptCall& api, const std::vector<ScriptCall>& calls) {
  std::vector<Handed> all;
  for (std::size_t index = 0; index + 2 < api.arguments.size(); ++index)
    hand_over(api.arguments[index], calls, all.emplace_back(Handed{api.words[index]}));
  return all;
}

std::vector<Handed> handed_to_graph(const std::vector<ScriptCall>& calls) {
  std::vector<Handed> all;
  for (const auto& [name, arguments, words] : calls) {
    if (name.starts_with(kSetter) && arguments.size() == 1) {
      all.push_back({name.substr(kSetter.size()), {}, arguments[0]});
    } else if (name.ends_with("ATTR") && arguments.size() == 2) {
      all.push_back({words[0], {}, arguments[1]});
    } else if (name.starts_with("ADD_") && arguments.size() > 2) {
      StatedTensor tensor = described_tensor(std::span(arguments).subspan(2));
      const Value& last = arguments.back();
      if (arguments.size() == 5 && last.is_number()) tensor.constant = last;
      if (arguments.size() == 5 && last.is_sequence()) take_values(last, tensor);
      all.push_back({words[1], {std::move(tensor)}});
    }
  }
  return all;
}

// Pairs what was handed over with the parameters: by name, and the rest in order, since an API that is
// generated from the definition takes the inputs, the attributes and the outputs.
class Pairing {
 public:
  Pairing(std::vector<Handed> handed, const Definition& definition)
      : left_(std::move(handed)), definition_(definition) {
    for (const Parameter& input : definition.inputs) take_namesake(input);
    for (const Attribute& attribute : definition.attributes) take_namesake(attribute);
    for (const Parameter& output : definition.outputs) take_namesake(output);
    pair_outputs();
    for (const Parameter& input : definition.inputs) pair_input(input);
    for (const Attribute& attribute : definition.attributes) {
      take_first(attribute,
                 [&](const Handed& one) { return !as_attribute(one.value, attribute.kind).is_none(); });
    }
  }

  StatedNode node() {
    StatedNode node;
    for (const Parameter& input : definition_.inputs) add(paired_[input.name], node.inputs);
    // The first input is the data, whatever its dtype.
    if (!node.inputs.tensors.empty() && !definition_.inputs[0].value_needed &&
        !names_an_index(definition_.inputs[0].name) &&
        elements_of(node.inputs.tensors[0].shape.value_or(Shape())) > 1)
      node.inputs.tensors[0].constant = {};
    for (const Parameter& output : definition_.outputs) add(paired_[output.name], node.outputs);
    for (const Attribute& attribute : definition_.attributes)
      node.attributes.set(attribute.name, paired_[attribute.name].value);
    return node;
  }

 private:
  static bool has_tensors(const Handed& one) { return !one.tensors.empty(); }

  static void add(Handed handed, StatedSide& side) {
    if (handed.value.is_number() || handed.value.is_sequence()) {
      const std::int64_t count = handed.value.is_number() ? 1 : std::ssize(handed.value.items());
      handed.tensors.push_back({.shape = Shape{count}, .constant = handed.value});
    }
    side.counts.push_back(std::ssize(handed.tensors));
    std::ranges::move(handed.tensors, std::back_inserter(side.tensors));
  }

  void take_first(const auto& parameter, const auto& suits) {
    const auto found = std::ranges::find_if(left_, suits);
    if (found == left_.end() || paired_.contains(parameter.name)) return;
    paired_[parameter.name] = std::move(*found);
    left_.erase(found);
  }

  void take_namesake(const auto& parameter) {
    take_first(parameter,
               [&](const Handed& one) { return loose_name(one.name) == loose_name(parameter.name); });
  }

  // From the end, leaving a tensor for each input that needs one.
  void pair_outputs() {
    const auto needs_one = [&](const Parameter& input) {
      return !paired_.contains(input.name) && !input.optional && !input.value_needed && !input.scalar;
    };
    const bool all_take_tensors = std::ranges::all_of(left_, has_tensors);
    const std::int64_t needed = std::min<std::int64_t>(std::ranges::count_if(definition_.inputs, needs_one),
                                                       all_take_tensors ? std::ssize(left_) : 1);
    std::ranges::reverse(left_);
    for (auto output = definition_.outputs.rbegin(); output != definition_.outputs.rend(); ++output) {
      const bool is_input = std::ranges::count(definition_.inputs, output->name, &Parameter::name) > 0;
      if (!is_input && std::ranges::count_if(left_, has_tensors) > needed) take_first(*output, has_tensors);
    }
    std::ranges::reverse(left_);
  }

  void pair_input(const Parameter& input) {
    if (left_.empty()) return;
    const Handed& next = left_.front();
    const bool is_absent = input.optional && !has_tensors(next) && next.value.is_none();
    const bool takes_value = (input.value_needed || input.scalar) && !next.value.is_none();
    take_first(input, [&](const Handed& one) { return is_absent || takes_value || has_tensors(one); });
    if (!input.optional) take_first(input, [](const Handed& one) { return !one.value.is_none(); });
  }

  std::vector<Handed> left_;
  const Definition& definition_;
  std::map<std::string, Handed> paired_;
};

}  // namespace

std::vector<Sketch> sketches_from_examples(const OperatorSource& source, const Definition& definition) {
  std::vector<Sketch> sketches;
  const auto add = [&](std::vector<Handed> handed, Sketch::Origin origin) {
    const StatedNode node = Pairing(std::move(handed), definition).node();
    if (std::optional<Sketch> sketch = sketch_of(node, definition, origin))
      sketches.push_back(std::move(*sketch));
  };
  const std::string own_api = loose_name("aclnn" + definition.type + std::string(kFirstPhase));
  for (const std::filesystem::path& file : files_in(source.folder / "examples", {".cpp", ".cc"}, true)) {
    const std::string text = read_file(file);
    for (const std::vector<ScriptCall>& calls : read_test_script(text, is_example_call)) {
      for (const ScriptCall& call : calls) {
        if (!call.name.ends_with(kFirstPhase)) continue;
        add(handed_to_api(call, calls),
            loose_name(call.name) == own_api ? Sketch::Origin::own_api : Sketch::Origin::example);
      }
      add(handed_to_graph(calls), Sketch::Origin::example);
    }
  }
  std::ranges::stable_sort(sketches, std::greater(), &Sketch::origin);
  return sketches;
}

}  // namespace opvet::ascendc
