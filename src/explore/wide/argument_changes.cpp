#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cases/core_count.h"
#include "explore/family.h"
#include "explore/wide/changes.h"
#include "inputs/overrides.h"
#include "run/case_parts.h"

namespace opvet {
namespace {

constexpr std::array kCoreCounts = {0, 1, 1, 2, 3, 4, 8};
constexpr std::array<std::int64_t, 10> kPlainIntegers = {0, 1, 1, 2, 2, 3, 4, 5, -1, -2};

void guess_attribute(Variant& variant, const std::string& attribute) {
  variant.guesses.insert(fmt::format("the attribute '{}'", attribute));
}

std::int64_t other_integer(const Variant& variant, const std::string& attribute, std::int64_t own,
                           Random& random) {
  const Case& c = variant.c;
  const std::int64_t rank = std::max(greatest_rank(c), 1);
  if (is_axis_attribute(attribute) && random.chance(0.9)) return random.below(2 * rank) - rank;
  const Shape& shape = c.tensors.empty() ? Shape() : random.pick(c.tensors).shape;
  const std::vector<AttributeInteger> integers = attribute_integers(variant);
  const std::int64_t way = random.below(10);
  if (way < 2 && !shape.empty() && is_known(shape)) return random.pick(shape) - random.below(2);
  if (way == 2 && !integers.empty()) return random.pick(integers).value;
  if (way < 6) return random.pick(kPlainIntegers);
  return other_size(std::abs(own), random) * (random.chance(0.15) ? -1 : 1);
}

Value other_value(const Variant& variant, const std::string& attribute, const Value& own,
                  const ChangeSources& sources) {
  Random& random = sources.random;
  const Value& borrowed = sources.other.attributes.get(attribute);
  if (!borrowed.is_none() && borrowed != own && random.chance(0.3)) return borrowed;
  if (own.kind() == Value::Kind::boolean) return Value::boolean(own.as_integer() == 0);
  if (own.kind() == Value::Kind::real) return Value::real(drawn_real(sources));
  if (own.kind() == Value::Kind::text && !sources.vocabulary.words.empty())
    return Value::text(random.pick(sources.vocabulary.words));
  if (own.kind() == Value::Kind::integer)
    return Value::integer(
        other_integer(variant, attribute, static_cast<std::int32_t>(own.as_integer()), random));
  if (!own.is_sequence()) return own;
  std::vector<Value> items = own.items();
  if (items.empty() || (is_axis_attribute(attribute) && random.chance(0.6))) {
    items.push_back(Value::integer(other_integer(variant, attribute, 1, random)));
  } else if (random.chance(0.4)) {
    items.erase(items.begin() + random.below(std::ssize(items)));
  } else {
    std::ranges::fill(items, other_value(variant, {}, random.pick(items), sources));
  }
  return Value::sequence(own.kind(), std::move(items));
}

// The first set that has the dtypes of the tensors that are there.
const std::vector<DType>* dtype_set_of(const Case& c, const Vocabulary& vocabulary) {
  const auto found = std::ranges::find_if(vocabulary.dtype_sets, [&](const std::vector<DType>& set) {
    return std::ranges::all_of(c.tensors, [&](const TensorSpec& spec) {
      return spec.slot >= set.size() || set[spec.slot] == spec.dtype;
    });
  });
  return found == vocabulary.dtype_sets.end() ? nullptr : &*found;
}

void add_optional(Case& c, std::size_t slot, DType dtype, const ChangeSources& sources) {
  Random& random = sources.random;
  const std::vector<std::size_t> inputs = free_inputs(c);
  TensorSpec spec{.dtype = dtype, .shape = {1}};
  if (!inputs.empty()) {
    const TensorSpec& model = c.tensors[random.chance(0.5) ? inputs[0] : random.pick(inputs)];
    spec.shape = part_of_shape(model.shape, random);
    spec.format = spec.original_format = model.format;
  }
  // Indices and counts of 0 and 1 fit most tensors.
  if (is_integral(dtype)) spec.data = {.stated = true, .low = 0, .high = 1};
  if (sources.vocabulary.constant_slots.contains(slot)) {
    spec.shape = {1};
    c.attributes.set(c.slots[slot].name, Value::sequence(Value::Kind::list, {Value::integer(1)}));
  }
  set_members(c, slot, {spec});
}

}  // namespace

void keep_idle_attributes(Variant& variant, const Vocabulary& vocabulary) {
  const Case& c = variant.c;
  variant.kept_attributes = {"N", kDeterminismAttribute};
  for (const Vocabulary::Attribute& attribute : vocabulary.attributes) {
    if (attribute.is_dtype) variant.kept_attributes.insert(attribute.name);
  }
  for (const auto& [attribute, value] : c.attributes.as_fields()) {
    const auto gets_it = [&c, stated = value](const Slot& slot) { return find_override(c, slot) == stated; };
    if (std::ranges::count(vocabulary.attributes, attribute, &Vocabulary::Attribute::name) == 0 &&
        std::ranges::none_of(c.slots, gets_it))
      variant.kept_attributes.insert(attribute);
  }
}

bool change_attribute(Variant& variant, const ChangeSources& sources) {
  Case& c = variant.c;
  std::vector<std::pair<std::string, Value>> attributes;
  for (const Vocabulary::Attribute& attribute : sources.vocabulary.attributes) {
    const Value& own = c.attributes.get(attribute.name);
    // A table may write a flag or a float as an integer.
    const bool is_misspelt = own.is_number() && own.kind() != attribute.usual.kind();
    if (!variant.kept_attributes.contains(attribute.name))
      attributes.emplace_back(attribute.name, own.is_none() || is_misspelt ? attribute.usual : own);
  }
  for (const Slot& slot : c.slots) {
    const Value& constant = c.attributes.get(slot.name);
    if (slot.role == Role::input && slot.count == 1 && !constant.is_none())
      attributes.emplace_back(slot.name, constant);
  }
  if (attributes.empty()) return false;
  const auto& [attribute, own] = sources.random.pick(attributes);
  const Value value = other_value(variant, attribute, own, sources);
  c.attributes.set(attribute, value);
  const auto slot = std::ranges::find(c.slots, attribute, &Slot::name);
  if (slot != c.slots.end() && slot->count == 1 && literal_shape(value) != literal_shape(own))
    reshape_input(c.tensors[slot->first], literal_shape(value));
  guess_attribute(variant, attribute);
  return true;
}

bool change_integer(Variant& variant, const ChangeSources& sources) {
  const std::vector<AttributeInteger> integers = attribute_integers(variant);
  if (integers.empty()) return false;
  const AttributeInteger& place = sources.random.pick(integers);
  std::int64_t value = other_integer(variant, place.attribute, place.value, sources.random);
  if (place.value > 0 && !place.path.empty() && !is_axis_attribute(place.attribute) &&
      sources.random.chance(0.9))
    value = std::max<std::int64_t>(std::abs(value), 1);
  set_integer(variant.c, place, value);
  guess_attribute(variant, place.attribute);
  return true;
}

bool change_dtypes(Variant& variant, const ChangeSources& sources) {
  if (sources.vocabulary.dtype_sets.size() < 2) return false;
  Case& c = variant.c;
  const std::vector<DType>& set = sources.random.pick(sources.vocabulary.dtype_sets);
  const std::vector<TensorSpec> before = c.tensors;
  for (std::size_t i = 0; i < c.tensors.size(); ++i) {
    TensorSpec& spec = c.tensors[i];
    spec.dtype = spec.slot < set.size() ? set[spec.slot] : c.tensors[spec.reuses.value_or(i)].dtype;
    if (spec.dtype == before[i].dtype) continue;
    if (spec.data.low < info(spec.dtype).lowest || spec.data.high > info(spec.dtype).highest) spec.data = {};
    variant.guesses.insert("that the ranges and tolerances fit other dtypes");
  }
  const std::vector<std::size_t> outputs = c.output_tensors();
  for (const Vocabulary::Attribute& attribute : sources.vocabulary.attributes) {
    const Value& stated = c.attributes.get(attribute.name);
    const auto names_it = [&](std::size_t output) {
      return (stated.is_none() ? attribute.usual : stated) ==
             Value::integer(info(before[output].dtype).acl_id);
    };
    const auto named = std::ranges::find_if(outputs, names_it);
    if (attribute.is_dtype && named != outputs.end())
      c.attributes.set(attribute.name, Value::integer(info(c.tensors[*named].dtype).acl_id));
  }
  return true;
}

bool change_optionals(Variant& variant, const ChangeSources& sources) {
  Case& c = variant.c;
  const std::vector<DType>* set = dtype_set_of(c, sources.vocabulary);
  const std::vector slots(sources.vocabulary.optional_slots.begin(), sources.vocabulary.optional_slots.end());
  if (slots.empty() || set == nullptr || has_structure(c)) return false;
  const std::size_t chosen = sources.random.pick(slots);
  const bool adds = c.slots[chosen].count == 0;
  // Some come only in pairs.
  const double chance_of_another = sources.random.chance(0.5) ? 0 : 0.6;
  for (const std::size_t slot : slots) {
    if ((c.slots[slot].count == 0) != adds || (slot != chosen && !sources.random.chance(chance_of_another)))
      continue;
    if (adds) {
      add_optional(c, slot, (*set)[slot], sources);
    } else {
      c.attributes.erase(c.slots[slot].name);
      set_members(c, slot, {});
    }
    variant.guesses.insert(fmt::format("the optional '{}'", c.slots[slot].name));
  }
  return true;
}

bool change_cores(Variant& variant, const ChangeSources& sources) {
  variant.c = with_cores(std::move(variant.c), sources.random.pick(kCoreCounts));
  variant.guesses.insert(kGuessOfCores);
  return true;
}

bool switch_determinism(Variant& variant, const ChangeSources& /*sources*/) {
  if (variant.c.attributes.find(kDeterminismAttribute) != nullptr) return false;
  variant.c.attributes.set(kDeterminismAttribute, Value::integer(1));
  variant.guesses.insert(kGuessOfDeterminism);
  return true;
}

}  // namespace opvet
