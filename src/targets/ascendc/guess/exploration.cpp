#include "targets/ascendc/guess/exploration.h"

#include <algorithm>

#include "inputs/overrides.h"
#include "targets/ascendc/binding.h"
#include "targets/ascendc/guess/likely_values.h"
#include "targets/ascendc/inference.h"

namespace opvet::ascendc {
namespace {

constexpr double kMostOutputElements = 1 << 22;
constexpr std::size_t kColumnsTried = 2;

// How the inputs after the first are shaped.
enum class Others : std::uint8_t { same, last_is_one_element, one_element, last_axis };

struct Guess {
  Column column;
  Shape main;
  Others others = Others::same;
  Spread spread = Spread::per_axis;
};

Shape input_shape(const Definition& definition, std::size_t index, const Guess& guess) {
  const Parameter& input = definition.inputs[index];
  if (input.scalar || names_a_scalar(input.name)) return {1};
  if (index == 0 || guess.others == Others::same) return guess.main;
  if (guess.others == Others::last_axis) return {guess.main.back()};
  return guess.others == Others::one_element || index + 1 == definition.inputs.size() ? Shape{1} : guess.main;
}

Case make_case(const Operator& op, const Guess& guess) {
  const Definition& definition = op.definition;
  Case c{.kind = CaseKind::kernel, .name = op.source.name, .op = op.source.name, .outputs_stated = true};
  const auto add = [&](const Parameter& parameter, Role role, const Shape& shape) {
    const TensorSpec spec{.dtype = guess.column[c.slots.size()],
                          .shape = shape,
                          .format = parameter.format,
                          .original_format = parameter.format};
    c.add_slot(parameter.name, Slot::Form::list, role,
               std::vector(parameter.is_list ? kListLength : 1, spec));
  };
  for (std::size_t index = 0; index < definition.inputs.size(); ++index) {
    const Parameter& input = definition.inputs[index];
    const std::optional<Value> constant = likely_constant(input, guess.main, guess.spread);
    if (constant) c.attributes.set(input.name, *constant);
    add(input, Role::input, constant ? literal_shape(*constant) : input_shape(definition, index, guess));
  }
  for (const Parameter& output : definition.outputs) add(output, Role::output, kUnknownRank);
  for (const Attribute& attribute : definition.attributes) {
    c.attributes.set(attribute.name, likely_attribute(attribute, guess.main, guess.column.back()));
  }
  match_slots(definition, c);
  return c;
}

// Completes the case, or throws Refusal or Fault.
void try_case(Operator& op, Case& c) {
  Node node = make_node(op.definition, c);
  assign_shapes(op, node);
  for (const NodeTensor* output : flatten(node.outputs)) {
    double elements = is_known(output->spec.shape) ? 1 : 0;
    for (const std::int64_t dim : output->spec.shape) elements *= static_cast<double>(dim);
    if (elements == 0 || elements > kMostOutputElements) {
      throw Refusal("shape inference gives an output " + shape_text(output->spec.shape));
    }
  }
  op.tile(node);
  store_outputs(node, c);
}

// The plainest first. Those that differ in nothing that this operator has are dropped later.
std::vector<Guess> guesses(const Definition& definition) {
  std::vector<Column> columns = definition.columns;
  std::stable_partition(columns.begin(), columns.end(),
                        [](const Column& column) { return column.back() == DType::float32; });
  columns.resize(std::min(columns.size(), kColumnsTried));
  const bool all_constant = std::all_of(definition.inputs.begin(), definition.inputs.end(),
                                        [](const Parameter& input) { return input.value_needed; });
  std::vector<Spread> spreads = {Spread::per_axis, Spread::single, Spread::spatial};
  if (all_constant) std::swap(spreads[0], spreads[1]);
  const std::vector<Shape> shapes = {{16, 32},         {512},        {4, 16, 16}, {4, 4, 8, 16},
                                     {2, 2, 4, 8, 16}, {2, 16, 192}, {16, 3},     {1}};
  std::vector<Guess> all;
  for (const Column& column : columns) {
    for (const Others others :
         {Others::same, Others::last_is_one_element, Others::one_element, Others::last_axis}) {
      for (const Shape& main : shapes) {
        for (const Spread spread : spreads) all.push_back({column, main, others, spread});
      }
    }
  }
  return all;
}

std::string fingerprint(const Case& c) {
  std::string text = c.attributes.repr();
  for (const TensorSpec& spec : c.tensors)
    text += fmt::format("{}{}", name(spec.dtype), shape_text(spec.shape));
  return text;
}

}  // namespace

Case find_starting_case(Operator& op) {
  std::set<std::string> tried;
  std::string first_refusal = "it has no dtypes that a tensor can hold";
  std::optional<Case> faulting;
  for (const Guess& guess : guesses(op.definition)) {
    Case c = make_case(op, guess);
    if (!tried.insert(fingerprint(c)).second) continue;
    try {
      try_case(op, c);
      return c;
    } catch (const Refusal& refusal) {
      if (tried.size() == 1) first_refusal = refusal.what();
    } catch (const Fault& fault) {
      if (!faulting) faulting = std::move(c);
      if (fault.kind == FindingKind::timeout) break;
    }
  }
  if (faulting) return *faulting;
  throw Skip("none of {} guessed cases is valid, so give a table with one; the first: {}", tried.size(),
             first_refusal);
}

Space space_of(const Definition& definition) {
  using Kind = Space::Parameter::Kind;
  Space space{.dtype_sets = definition.columns};
  const auto follows_dtype = [](const Attribute& attribute) { return names_a_dtype(attribute.name); };
  // Another column would need another value of that attribute.
  if (std::any_of(definition.attributes.begin(), definition.attributes.end(), follows_dtype) &&
      !space.dtype_sets.empty()) {
    const DType output = guesses(definition).front().column.back();
    std::erase_if(space.dtype_sets, [&](const Column& column) { return column.back() != output; });
  }
  for (const Attribute& attribute : definition.attributes) {
    if (attribute.kind == "bool") {
      space.parameters.push_back(
          {attribute.name, Kind::choice, {Value::boolean(false), Value::boolean(true)}});
    } else if (attribute.kind == "float") {
      space.parameters.push_back(
          {attribute.name, Kind::scalar, {Value::real(1), Value::real(0), Value::real(-1)}});
    } else if (attribute.kind == "int" && names_an_axis(attribute.name)) {
      space.parameters.push_back(
          {attribute.name,
           Kind::choice,
           {Value::integer(0), Value::integer(1), Value::integer(-1), Value::integer(2)}});
    } else if (attribute.kind == "int" && names_a_size(attribute.name)) {
      space.parameters.push_back({attribute.name, Kind::size, {}});
    }
  }
  return space;
}

}  // namespace opvet::ascendc
