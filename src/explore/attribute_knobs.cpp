#include "explore/attribute_knobs.h"

#include <fmt/format.h>

#include "base/text.h"
#include "explore/edges.h"
#include "explore/example/integer_roles.h"
#include "explore/example/oracle.h"
#include "explore/example/patterns.h"
#include "run/case_parts.h"

namespace opvet {
namespace {

constexpr std::size_t kMostMembers = 6;

std::vector<Value> real_values(const std::vector<double>& reals) {
  std::vector<Value> values(reals.size());
  std::ranges::transform(reals, values.begin(), Value::real);
  return values;
}

std::vector<Value> other_reals(const std::string& attribute, double value) {
  if (value > 0 && mentions(attribute, {"eps"})) return real_values({1e-6, 1e-3, 0.3});
  if (value > 0 && mentions(attribute, {"scale", "temp", "cap"}))
    return real_values({1, 0.5, 0.013, 0.3, 3.7});
  if (value > 1 && mentions(attribute, {"theta", "base"})) return real_values({2, 7, 50 * value});
  if (value >= 0 && value <= 1 && mentions(attribute, {"smooth", "momentum", "prob", "decay"}))
    return real_values({0, 0.3, 0.9});
  return real_values({0, 1, -1, 0.3, -2.5, 7});
}

bool is_named_flag(const std::string& attribute) {
  const std::vector<std::string> words = split(to_lower(attribute), '_');
  return std::ranges::any_of(
      split("is has use enable keep keepdim keepdims include exclude allow mode flag", ' '),
      [&](const std::string& word) { return std::ranges::count(words, word) > 0; });
}

// An integer at 0 or 1 may be a flag or a choice. A value that only repeats what a plainer one does is then
// one that nobody defined.
void drop_undefined(const Laboratory& laboratory, const std::string& attribute, std::vector<Value>& values) {
  std::vector<Tensors> answers;
  const auto is_new = [&](const Value& value) {
    Case c = laboratory.family.make_case(laboratory.family.usual_point());
    c.attributes.set(attribute, value);
    open_output_shapes(c);
    std::optional<Tensors> answer = Oracle(laboratory.worker, c).answer();
    if (!answer || std::ranges::any_of(answers, [&](const Tensors& known) { return agree(known, *answer); }))
      return false;
    answers.push_back(std::move(*answer));
    return true;
  };
  if (!is_new(values[0]) || !is_new(values[1])) return;
  std::vector<Value> defined = {values[0], values[1]};
  std::copy_if(values.begin() + 2, values.end(), std::back_inserter(defined), is_new);
  values = std::move(defined);
}

// Such a list holds sizes, even if it is called `dims`.
bool is_shape_of_output(const Case& row, const Value& list) {
  const auto is_size = [](const Value& item, std::int64_t size) { return item == Value::integer(size); };
  return std::ranges::any_of(row.output_tensors(), [&](std::size_t output) {
    return std::ranges::equal(list.items(), row.tensors[output].shape, is_size);
  });
}

std::vector<Value> other_values(const Laboratory& laboratory, const std::string& attribute,
                                const Value& value, int member) {
  const Case& row = laboratory.family.row;
  if (value.kind() == Value::Kind::boolean) return {Value::boolean(value.as_integer() == 0)};
  if (value.kind() == Value::Kind::real)
    return other_reals(attribute, static_cast<double>(value.as_number()));
  // A padding token is often ignored, and is a valid class.
  if (names_ignored_index(attribute, value) && has_structure(row)) return {Value::integer(0)};
  const bool is_size = member >= 0 && is_shape_of_output(row, row.attributes.get(attribute));
  const std::string word = to_lower(attribute);
  if (value.kind() != Value::Kind::integer || word.ends_with("type") || word.ends_with("level") ||
      is_ceiling(row, attribute) || (names_sentinel(attribute, value) && has_structure(row))) {
    return {};
  }
  std::vector<Value> values;
  if (is_axis_attribute(attribute) && !is_size) {
    for (int axis = -1; axis < greatest_rank(row); ++axis) values.push_back(Value::integer(axis));
    values.push_back(Value::integer(-2));
    return values;
  }
  const bool is_bit = member < 0 && (value.as_integer() == 0 || value.as_integer() == 1);
  if (is_bit && is_named_flag(attribute)) return {Value::integer(0), Value::integer(1)};
  for (const int whole : {0, 1, 2, 3, 7, -1, -3}) {
    if (whole >= 0 || !is_size) values.push_back(Value::integer(whole));
  }
  if (is_bit) drop_undefined(laboratory, attribute, values);
  if (!is_bit) values.push_back(Value::integer(value.as_integer() + 1));
  if (!is_size && values.size() > 2 && std::ranges::all_of(row.tensors, is_integral, &TensorSpec::dtype))
    values.push_back(Value::real(2.5));
  return values;
}

// Nobody has shown a valid value but the default, so these stay near it.
std::vector<Value> near_default(const Laboratory& laboratory, const std::string& attribute,
                                const Value& value) {
  if (mentions(attribute, {"dropout", "seed", "inplace", "in_place", "train"}) || attribute == "p") return {};
  if (names_sentinel(attribute, value)) {
    const bool has_indices = has_structure(laboratory.family.row);
    return has_indices ? other_values(laboratory, attribute, value, -1) : std::vector<Value>();
  }
  if (value.kind() == Value::Kind::boolean || is_axis_attribute(attribute))
    return other_values(laboratory, attribute, value, -1);
  const auto number = static_cast<double>(value.as_number());
  if (value.kind() == Value::Kind::real)
    return real_values({number == 0 || mentions(attribute, {"eps"}) ? 0.3 : 0.7 * number});
  if (number < 0) return {};
  if (number == 1 && is_named_flag(attribute)) return {Value::integer(0)};
  return {Value::integer(number == 0 ? 1 : 2 * value.as_integer())};
}

Knob attribute_knob(const std::string& attribute, int member, const Value& own,
                    const std::vector<Value>& values, bool declared) {
  Knob knob{.aspect = Aspect::attributes, .argument = attribute};
  for (const Value& value : values) {
    const std::string text =
        fmt::format("{}{}={}", attribute, member < 0 ? "" : fmt::format("[{}]", member), value.repr());
    if (value == own || std::ranges::count(knob.options, text, &Option::text) > 0) continue;
    knob.options.push_back({.text = text,
                            .apply =
                                [=](Case& c) {
                                  set_attribute(c, attribute, member, value);
                                  follow_ignored_value(c);
                                },
                            .declared = declared,
                            .is_zero = value.kind() == Value::Kind::real && value.as_number() == 0});
  }
  knob.chance = declared ? 1 - 1.0 / static_cast<double>(knob.options.size()) : 0.4;
  return knob;
}

}  // namespace

std::vector<Knob> attribute_knobs(const Laboratory& laboratory, const Space& space) {
  const Family& family = laboratory.family;
  const Case& row = family.row;
  std::vector<Knob> knobs;
  for (const Space::Parameter& parameter : space.parameters) {
    if (parameter.kind == Space::Parameter::Kind::size) continue;
    knobs.push_back(attribute_knob(parameter.name, -1, row.attributes.get(parameter.name), parameter.values,
                                   space.tensors_follow_parameters && !row.has_maker()));
  }
  for (std::size_t i = 0; i < row.attributes.keys().size() && !space.tensors_follow_parameters; ++i) {
    const std::string& attribute = row.attributes.keys()[i].as_text();
    const auto add = [&](const Value& own, int member) {
      const auto is_here = [&](const SizePlace& place) {
        return place.attribute == attribute && place.position == member;
      };
      const auto sets_it = [&](const FreeSize& size) { return std::ranges::any_of(size.places, is_here); };
      if (std::ranges::none_of(family.sizes, sets_it))
        knobs.push_back(
            attribute_knob(attribute, member, own, other_values(laboratory, attribute, own, member), false));
    };
    const Value& value = row.attributes.items()[i];
    if (std::ranges::count(space.parameters, attribute, &Space::Parameter::name) > 0) continue;
    add(value, -1);
    if (!value.is_sequence() || value.items().size() > kMostMembers) continue;
    for (int member = 0; member < std::ssize(value.items()); ++member) add(value.items()[member], member);
  }
  for (const auto& [attribute, value] : space.defaults.as_fields())
    knobs.push_back(
        attribute_knob(attribute, -1, *value, near_default(laboratory, attribute, *value), false));
  return knobs;
}

}  // namespace opvet
