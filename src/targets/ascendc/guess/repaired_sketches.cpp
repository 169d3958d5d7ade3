#include <algorithm>

#include "base/text.h"
#include "inputs/overrides.h"
#include "targets/ascendc/guess/likely_values.h"
#include "targets/ascendc/guess/sketch.h"
#include "targets/ascendc/source/source_text.h"

namespace opvet::ascendc {
namespace {

constexpr std::int64_t kLargestNamedSize = 4096;

bool is_small_number(std::string_view word) {
  return !word.empty() && word.size() <= 4 && word.find_first_not_of("0123456789") == std::string_view::npos;
}

// What a refusal speaks of.
struct Complaint {
  explicit Complaint(const std::string& refusal) {
    const std::vector<std::string_view> tokens = tokenize(refusal);
    for (std::size_t index = 0; index < tokens.size(); ++index) {
      const std::string word = loose_name(tokens[index]);
      words.push_back(word);
      spellings.emplace_back(tokens[index].starts_with('\'')
                                 ? tokens[index].substr(1, tokens[index].size() - 2)
                                 : unquoted(tokens[index]));
      if (word == "[") read_shape(bracketed(tokens, index));
      const bool is_line_number =
          index >= 2 && tokens[index - 1] == ":" && (tokens[index - 2] == "cpp" || tokens[index - 2] == "h");
      if (is_line_number || !is_small_number(word)) continue;
      const std::int64_t number = std::stoll(word);
      if (number > 0 && number <= kLargestNamedSize && std::ranges::count(numbers, number) == 0)
        numbers.push_back(number);
    }
  }

  void read_shape(Tokens dims) {
    Shape shape;
    for (const Tokens dim : split_arguments(dims)) {
      if (dim.size() != 1 || !is_small_number(dim[0])) return;
      shape.push_back(std::stoll(std::string(dim[0])));
    }
    shapes.push_back(std::move(shape));
  }

  bool names(const std::string& parameter) const {
    const std::string name = loose_name(parameter);
    return std::ranges::any_of(words, [&](const std::string& word) {
      return word == name || (name.size() > 2 && word.starts_with(name));
    });
  }

  std::vector<std::string> words;
  std::vector<std::string> spellings;  // The words as they are written, without quotes.
  Shape numbers;
  std::vector<Shape> shapes;
};

Shape with_last(Shape shape, std::int64_t dim) {
  if (!shape.empty()) shape.back() = dim;
  return shape;
}

std::vector<Shape> other_shapes(const Shape& own, const Shape& main, const Complaint& complaint) {
  std::vector<Shape> shapes = {{1}, main, {}};
  for (const std::int64_t dim : main) shapes.push_back({dim});
  for (const Shape& written : complaint.shapes) shapes.push_back(written);
  if (!main.empty()) {
    shapes.insert(shapes.end(), {Shape(main.begin(), main.end() - 1), Shape(main.begin() + 1, main.end()),
                                 with_last(main, 1), with_last(main, 2 * main.back()),
                                 with_last(main, std::max<std::int64_t>(main.back() / 2, 1))});
  }
  for (const std::int64_t number : complaint.numbers) {
    shapes.insert(shapes.end(), {{number}, with_last(own, number)});
    // It may be a rank.
    if (number > 6) continue;
    Shape& ranked = shapes.emplace_back(number, 4);
    std::copy_n(main.begin(), std::min<std::size_t>(number, main.size()), ranked.begin());
  }
  return shapes;
}

std::vector<Value> other_values(const Attribute& attribute, const Complaint& complaint) {
  Shape numbers = complaint.numbers;
  numbers.insert(numbers.end(), {1, 0, -1, 4, 32});
  std::vector<Value> values;
  if (attribute.kind == "bool") values = {Value::boolean(true), Value::boolean(false)};
  if (attribute.kind == "float") values = {Value::real(0.5), Value::real(1)};
  if (attribute.kind == "string")
    std::ranges::transform(complaint.spellings, std::back_inserter(values), Value::text);
  for (const std::int64_t number : numbers) {
    if (attribute.kind == "int") values.push_back(Value::integer(number));
    if (attribute.kind != "list of int" || number < 1 || number > 8) continue;
    for (const int item : {1, 2, 0})
      values.push_back(Value::sequence(Value::Kind::list, std::vector(number, Value::integer(item))));
  }
  return values;
}

}  // namespace

std::vector<Sketch> repaired_sketches(const Sketch& refused, const Definition& definition,
                                      const std::string& refusal) {
  const Complaint complaint(refusal);
  const auto is_named = [&](const auto& parameter) { return complaint.names(parameter.name); };
  const bool names_any = std::ranges::any_of(definition.inputs, is_named) ||
                         std::ranges::any_of(definition.attributes, is_named);
  const Shape main = definition.inputs.empty() || refused.parameters[0].members.empty()
                         ? Shape()
                         : refused.parameters[0].members[0];
  std::vector<Sketch> sketches;
  for (std::size_t index = definition.inputs.size(); index-- > 0;) {
    const Parameter& input = definition.inputs[index];
    const std::vector<Shape>& members = refused.parameters[index].members;
    if ((names_any && !is_named(input)) || members.empty()) continue;
    if (input.optional) sketches.emplace_back(refused).parameters[index] = {};
    for (const Shape& shape : other_shapes(members[0], main, complaint)) {
      if (shape.empty() && !refused.parameters[index].constant.is_none()) continue;
      Sketch::Parameter& parameter = sketches.emplace_back(refused).parameters[index];
      std::ranges::fill(parameter.members, shape);
      if (parameter.constant.is_none()) continue;
      // As many sizes or positions as that shape has dims.
      parameter.constant = likely_constant(input, shape, Spread::per_axis).value_or(parameter.constant);
      parameter.members = {literal_shape(parameter.constant)};
    }
  }
  for (const Attribute& attribute : definition.attributes) {
    if (names_any ? !is_named(attribute) : !attribute.fallback.is_none()) continue;
    for (Value& value : other_values(attribute, complaint))
      sketches.emplace_back(refused).attributes.set(attribute.name, std::move(value));
  }
  return sketches;
}

}  // namespace opvet::ascendc
