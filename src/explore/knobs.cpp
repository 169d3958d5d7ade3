#include "explore/knobs.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "operators/contract_for.h"
#include "run/case_parts.h"

namespace opvet {
namespace {

constexpr std::int64_t kAddedDim = 3;
constexpr std::size_t kMostMembers = 6;

std::vector<std::size_t> free_inputs(const Case& c) {
  std::vector<std::size_t> inputs;
  for (std::size_t i = 0; i < c.tensors.size(); ++i) {
    if (is_free_input(c, i)) inputs.push_back(i);
  }
  return inputs;
}

int greatest_rank(const Case& c) {
  std::size_t rank = 0;
  for (const std::size_t i : free_inputs(c)) rank = std::max(rank, c.tensors[i].shape.size());
  return static_cast<int>(rank);
}

bool is_all_integers(const Case& c) {
  return std::ranges::all_of(c.tensors, is_integral, &TensorSpec::dtype);
}

std::vector<Value> other_reals(const std::string& attribute, double value) {
  const auto names = [word = to_lower(attribute)](const char* part) {
    return word.find(part) != std::string::npos;
  };
  std::vector<double> reals = {0, 1, -1, 0.3, -2.5, 7};
  if (value > 0 && (names("scale") || names("temp"))) reals = {1, 0.5, 0.013, 0.3, 3.7};
  if (value > 0 && names("eps")) reals = {1e-6, 1e-3, 0.3};
  std::vector<Value> values(reals.size());
  std::ranges::transform(reals, values.begin(), Value::real);
  return values;
}

std::vector<Value> other_values(const Case& row, const std::string& attribute, const Value& value) {
  if (value.kind() == Value::Kind::boolean) return {Value::boolean(value.as_integer() == 0)};
  if (value.kind() == Value::Kind::real)
    return other_reals(attribute, static_cast<double>(value.as_number()));
  const std::string word = to_lower(attribute);
  if (value.kind() != Value::Kind::integer || word.ends_with("type") || word.ends_with("level")) return {};
  std::vector<Value> values;
  if (is_axis_attribute(attribute)) {
    for (int axis = -1; axis < greatest_rank(row); ++axis) values.push_back(Value::integer(axis));
    values.push_back(Value::integer(-2));
    return values;
  }
  for (const int whole : {0, 1, 2, 3, 7, -1, -3}) values.push_back(Value::integer(whole));
  values.push_back(Value::integer(value.as_integer() + 1));
  if (is_all_integers(row)) values.push_back(Value::real(2.5));
  return values;
}

Knob attribute_knob(const std::string& attribute, int member, const Value& own,
                    const std::vector<Value>& values, bool declared) {
  Knob knob;
  for (const Value& value : values) {
    const std::string text =
        fmt::format("{}{}={}", attribute, member < 0 ? "" : fmt::format("[{}]", member), value.repr());
    if (value == own || std::ranges::count(knob.options, text, &Option::text) > 0) continue;
    knob.options.push_back({.text = text,
                            .apply = [=](Case& c) { set_attribute(c, attribute, member, value); },
                            .declared = declared,
                            .is_zero = value.kind() == Value::Kind::real && value.as_number() == 0});
  }
  knob.chance = declared ? 1 - 1.0 / static_cast<double>(knob.options.size()) : 0.4;
  return knob;
}

void add_attribute_knobs(const Family& family, const Space& space, std::vector<Knob>& knobs) {
  const Case& row = family.row;
  for (const Space::Parameter& parameter : space.parameters) {
    if (parameter.kind == Space::Parameter::Kind::size) continue;
    const Value* own = row.attributes.find(parameter.name);
    knobs.push_back(attribute_knob(parameter.name, -1, own == nullptr ? Value() : *own, parameter.values,
                                   space.tensors_follow_parameters));
  }
  for (std::size_t i = 0; i < row.attributes.keys().size() && !space.tensors_follow_parameters; ++i) {
    const std::string& attribute = row.attributes.keys()[i].as_text();
    const auto add = [&](const Value& own, int member) {
      const auto is_here = [&](const SizePlace& place) {
        return place.attribute == attribute && place.position == member;
      };
      const auto sets_it = [&](const FreeSize& size) { return std::ranges::any_of(size.places, is_here); };
      if (std::ranges::none_of(family.sizes, sets_it))
        knobs.push_back(attribute_knob(attribute, member, own, other_values(row, attribute, own), false));
    };
    const Value& value = row.attributes.items()[i];
    if (std::ranges::count(space.parameters, attribute, &Space::Parameter::name) > 0) continue;
    add(value, -1);
    if (!value.is_sequence() || value.items().size() > kMostMembers) continue;
    for (int member = 0; member < std::ssize(value.items()); ++member) add(value.items()[member], member);
  }
}

// `dtypes` has one for each tensor.
void add_dtypes(const Case& row, const std::vector<DType>& dtypes, bool foreign, Knob& knob) {
  std::vector<std::string_view> names(dtypes.size());
  std::ranges::transform(dtypes, names.begin(), [](DType dtype) { return name(dtype); });
  if (std::ranges::count(names, names[0]) == std::ssize(names)) names.resize(1);
  const std::string text = fmt::format("{}", fmt::join(names, " with "));
  if (std::ranges::equal(dtypes, row.tensors, {}, {}, &TensorSpec::dtype) ||
      std::ranges::count(knob.options, text, &Option::text) > 0) {
    return;
  }
  // A float32 row that declares a narrower type means that very type.
  const bool narrow = std::ranges::any_of(row.tensors, [](const TensorSpec& spec) {
    return is_floating(spec.dtype) && size_of(spec.dtype) == 2;
  });
  const auto apply = [dtypes, narrow](Case& c) {
    for (std::size_t i = 0; i < dtypes.size(); ++i) c.tensors[i].dtype = dtypes[i];
    if (narrow) c.contract = following_dtypes(c.contract, dtypes);
  };
  knob.options.push_back({.text = text, .apply = apply, .foreign = foreign});
}

// A type wider than float32 is left to a row: many a correct kernel takes it and computes in float32.
void add_likely_dtypes(const Case& row, Knob& knob) {
  const std::vector<std::size_t> inputs = free_inputs(row);
  const auto real = std::ranges::find_if(inputs, [&](auto i) { return is_floating(row.tensors[i].dtype); });
  const DType main = row.tensors[real == inputs.end() ? inputs[0] : *real].dtype;
  if (main == DType::boolean || is_complex(main)) return;
  const auto replace = [&](DType dtype, bool foreign, std::optional<std::size_t> only = {}) {
    std::vector<DType> dtypes;
    for (std::size_t i = 0; i < row.tensors.size(); ++i) {
      const bool follows = only ? i == *only : row.tensors[i].dtype == main && !has_given_values(row, i);
      dtypes.push_back(follows ? dtype : row.tensors[i].dtype);
    }
    add_dtypes(row, dtypes, foreign, knob);
  };
  using enum DType;
  for (const DType dtype :
       is_floating(main) ? std::vector{float32, float16, bfloat16} : std::vector{int32, int64, int16, int8}) {
    replace(dtype, false);
  }
  if (std::ranges::any_of(row.slots, [](const Slot& slot) { return slot.role != Role::input; })) return;
  if (is_floating(main) && !row.attributes.keys().empty()) replace(int32, true);
  if (inputs.size() != 2 || row.tensors[inputs[0]].shape != row.tensors[inputs[1]].shape) return;
  for (const std::size_t input : inputs) replace(main == float32 ? float16 : float32, true, input);
}

Knob dtype_knob(const Case& row, const Space& space) {
  Knob knob{.chance = 0.5};
  if (space.dtype_sets.empty()) add_likely_dtypes(row, knob);
  for (const std::vector<DType>& of_slots : space.dtype_sets) {
    if (of_slots.size() != row.slots.size()) continue;
    std::vector<DType> dtypes(row.tensors.size());
    std::ranges::transform(row.tensors, dtypes.begin(),
                           [&](const auto& spec) { return of_slots[spec.slot]; });
    add_dtypes(row, dtypes, false, knob);
    knob.chance = 1 - 1.0 / static_cast<double>(knob.options.size());
  }
  return knob;
}

Knob broadcast_knob(const Case& row) {
  Knob knob{.chance = 0.2};
  const std::vector<std::size_t> inputs = free_inputs(row);
  for (const std::size_t input : inputs) {
    const Shape& own = row.tensors[input].shape;
    if (inputs.size() < 2 || row.role(input) != Role::input || !is_probed_member(row, input) || own.empty())
      continue;
    const auto add = [&](const std::string& text, const std::function<Shape(Shape)>& change) {
      const auto apply = [=](Case& c) { reshape_input(c.tensors[input], change(c.tensors[input].shape)); };
      knob.options.push_back({fmt::format("{} {}", row.label(input), text), apply});
    };
    for (std::size_t axis = 0; axis < own.size() && own.size() > 1; ++axis) {
      if (own[axis] == 1) continue;
      add(fmt::format("broadcast along axis {}", axis), [axis](Shape shape) {
        shape[axis] = 1;
        return shape;
      });
    }
    if (own.size() > 1)
      add("less its first axis", [](const Shape& shape) { return Shape(shape.begin() + 1, shape.end()); });
    add("of shape [1]", [](const Shape&) { return Shape{1}; });
    add("of rank 0", [](const Shape&) { return Shape(); });
    knob.options.back().promised_by = knob.options.size() - 2;
  }
  return knob;
}

void shift_axes(Case& c, int added, int rank) {
  const auto shifted = [&](const Value& axis) {
    if (axis.kind() != Value::Kind::integer) return axis;
    const std::int64_t own = axis.as_int64();
    return Value::integer(own < 0 ? std::max<std::int64_t>(own, -std::max(rank, 1))
                                  : std::max<std::int64_t>(own + added, 0));
  };
  const Value attributes = c.attributes;
  for (std::size_t i = 0; i < attributes.keys().size(); ++i) {
    const std::string& attribute = attributes.keys()[i].as_text();
    const Value& value = attributes.items()[i];
    if (!is_axis_attribute(attribute)) continue;
    set_attribute(c, attribute, -1, shifted(value));
    for (int member = 0; value.is_sequence() && member < std::ssize(value.items()); ++member)
      set_attribute(c, attribute, member, shifted(value.items()[member]));
  }
}

// Adds or drops leading axes of the inputs that have the most, or of the first input alone.
void change_rank(Case& c, int own, int wanted, bool first_only) {
  for (const std::size_t input : free_inputs(c)) {
    Shape shape = c.tensors[input].shape;
    if (std::ssize(shape) > wanted) {
      shape.erase(shape.begin(), shape.end() - wanted);
    } else if (std::ssize(shape) == own) {
      shape.insert(shape.begin(), wanted - own, kAddedDim);
    }
    reshape_input(c.tensors[input], std::move(shape));
    if (first_only) break;
  }
  shift_axes(c, wanted - own, wanted);
}

Knob rank_knob(const Case& row) {
  Knob knob{.chance = 0.2};
  const int own = greatest_rank(row);
  std::size_t rank_one = 0;
  for (const int wanted : {own + 1, own + 2, own - 1, 1, 0}) {
    const std::string text = fmt::format("rank {}", wanted);
    if (wanted < 0 || wanted == own || std::ranges::count(knob.options, text, &Option::text) > 0) continue;
    if (wanted == 1) rank_one = knob.options.size();
    knob.options.push_back({.text = text,
                            .apply = [=](Case& c) { change_rank(c, own, wanted, false); },
                            .is_flat = (wanted < 2),
                            .adds_axes = (wanted > own)});
    if (wanted == 0) knob.options.back().promised_by = rank_one;
  }
  const std::vector<std::size_t> inputs = free_inputs(row);
  if (inputs.size() > 1 && std::ssize(row.tensors[inputs[0]].shape) == own) {
    knob.options.push_back({.text = fmt::format("{} of rank {}", row.label(inputs[0]), own + 1),
                            .apply = [=](Case& c) { change_rank(c, own, own + 1, true); },
                            .adds_axes = true});
  }
  return knob;
}

}  // namespace

std::vector<Knob> knobs_of(const Family& family, const Space& space) {
  std::vector<Knob> knobs;
  add_attribute_knobs(family, space, knobs);
  if (!space.tensors_follow_parameters && !free_inputs(family.row).empty())
    knobs.insert(knobs.end(),
                 {dtype_knob(family.row, space), broadcast_knob(family.row), rank_knob(family.row)});
  std::erase_if(knobs, [](const Knob& knob) { return knob.options.size() < 2; });
  return knobs;
}

}  // namespace opvet
