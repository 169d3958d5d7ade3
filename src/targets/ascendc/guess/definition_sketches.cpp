#include <algorithm>

#include "base/files.h"
#include "inputs/overrides.h"
#include "targets/ascendc/guess/likely_values.h"
#include "targets/ascendc/guess/stated_node.h"
#include "targets/ascendc/guess/test_script.h"

namespace opvet::ascendc {
namespace {

constexpr std::size_t kColumnsTried = 2;

// How the inputs after the first are shaped.
enum class Others : std::uint8_t {
  same,
  last_is_one_element,
  one_element,
  last_axis,
  first_axis,
  none_optional,
  twice_as_wide,
  all_but_last_axis
};

struct Choice {
  Shape main;
  Others others;
  Spread spread;
  Defaults defaults;
};

Shape input_shape(const Definition& definition, std::size_t index, const Choice& choice) {
  const Parameter& input = definition.inputs[index];
  if (input.scalar || (index > 0 && names_a_scalar(input.name))) return {1};
  if (index == 0) return choice.main;
  switch (choice.others) {
    case Others::last_axis: return {choice.main.back()};
    case Others::first_axis: return {choice.main.front()};
    case Others::all_but_last_axis: return {choice.main.begin(), choice.main.end() - 1};
    case Others::twice_as_wide: {
      Shape wide = choice.main;
      wide.back() *= 2;
      return wide;
    }
    case Others::one_element: return {1};
    case Others::last_is_one_element: return index + 1 == definition.inputs.size() ? Shape{1} : choice.main;
    default: return choice.main;
  }
}

Sketch sketch_of(const Definition& definition, const Column& column, const Choice& choice) {
  Sketch sketch{.column = column};
  for (std::size_t index = 0; index < definition.inputs.size(); ++index) {
    const Parameter& input = definition.inputs[index];
    Sketch::Parameter& parameter = sketch.parameters.emplace_back();
    if (input.optional && choice.others == Others::none_optional) continue;
    parameter.constant = likely_constant(input, choice.main, choice.spread).value_or(Value());
    parameter.members.assign(input.is_list ? kListLength : 1, parameter.constant.is_none()
                                                                  ? input_shape(definition, index, choice)
                                                                  : literal_shape(parameter.constant));
  }
  sketch.parameters.resize(column.size());
  for (const Attribute& attribute : definition.attributes)
    sketch.attributes.set(attribute.name,
                          likely_attribute(attribute, choice.main, column.back(), choice.defaults));
  return sketch;
}

// Those that agree with the default of an attribute such as dst_type, and then those of float32.
std::vector<Column> likely_columns(const Definition& definition) {
  std::vector<Column> columns = definition.columns;
  std::ranges::stable_sort(columns, std::greater(), [&](const Column& column) {
    const auto agrees = [&](const Attribute& attribute) {
      return names_a_dtype(attribute.name) && !definition.outputs.empty() &&
             attribute.fallback == Value::integer(info(column[definition.inputs.size()]).acl_id);
    };
    return std::pair(std::ranges::any_of(definition.attributes, agrees),
                     std::ranges::count(column, DType::float32));
  });
  columns.resize(std::min(columns.size(), kColumnsTried));
  return columns;
}

}  // namespace

Definition with_prototype_defaults(const OperatorSource& source, Definition definition) {
  for (const std::filesystem::path& file : files_in(source.folder / "op_graph", {".h"})) {
    const std::string text = read_file(file);
    const std::vector<std::string_view> tokens = tokenize(text);
    for (const std::vector<Tokens>& declared : calls_of(tokens, "ATTR")) {
      if (declared.size() != 3 || declared[0].empty()) continue;
      const auto attribute = std::ranges::find(definition.attributes, declared[0][0], &Attribute::name);
      if (attribute != definition.attributes.end() && attribute->fallback.is_none())
        attribute->fallback = as_attribute(read_constant(declared[2]), attribute->kind);
    }
  }
  return definition;
}

std::vector<Sketch> sketches_from_definition(const Definition& definition) {
  std::vector<Spread> spreads = {Spread::per_axis, Spread::single, Spread::spatial};
  if (std::ranges::all_of(definition.inputs, &Parameter::value_needed)) std::swap(spreads[0], spreads[1]);
  const std::vector<Shape> shapes = {
      {16, 32}, {512}, {4, 16, 16}, {4, 4, 8, 16}, {2, 2, 4, 8, 16}, {2, 16, 192}, {16, 3}, {8, 256}, {1}};
  std::vector<Sketch> all;
  for (const Column& column : likely_columns(definition)) {
    for (const Defaults defaults : {Defaults::kept, Defaults::fitted}) {
      for (const Others others :
           {Others::same, Others::none_optional, Others::last_is_one_element, Others::one_element,
            Others::last_axis, Others::first_axis, Others::all_but_last_axis, Others::twice_as_wide}) {
        for (const Shape& main : shapes) {
          for (const Spread spread : spreads)
            all.push_back(sketch_of(definition, column, {main, others, spread, defaults}));
        }
      }
    }
  }
  return all;
}

}  // namespace opvet::ascendc
