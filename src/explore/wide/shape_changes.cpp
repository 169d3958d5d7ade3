#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "explore/covering/features.h"
#include "explore/family.h"
#include "explore/wide/changes.h"
#include "inputs/overrides.h"
#include "run/case_parts.h"

namespace opvet {
namespace {

constexpr std::int64_t kLargestDim = 1 << 26;
constexpr std::size_t kMostAxes = 8;
constexpr double kElementsWorthTrading = 1 << 17;
constexpr std::array<std::int64_t, 12> kPlainDims = {1, 1, 1, 2, 2, 3, 4, 5, 7, 8, 16, 0};
constexpr std::array<std::size_t, 8> kListLengths = {1, 2, 3, 5, 9, 33, 50, 65};
constexpr std::array kTies = {Tie::equal,      Tie::equal,      Tie::equal_and_attributes,
                              Tie::multiples,  Tie::from_end,   Tie::from_end,
                              Tie::from_start, Tie::from_start, Tie::none};

struct Dim {
  std::size_t tensor = 0;
  std::size_t axis = 0;
  std::int64_t size = 0;
};

std::vector<Dim> free_dims(const Case& c) {
  std::vector<Dim> dims;
  for (const std::size_t tensor : free_inputs(c)) {
    const Shape& shape = c.tensors[tensor].shape;
    for (std::size_t axis = 0; axis < shape.size() && is_probed_member(c, tensor); ++axis)
      dims.push_back({tensor, axis, shape[axis]});
  }
  return dims;
}

// One long axis is often all that a path needs, and the others then only cost.
void set_dim(Variant& variant, const Dim& dim, std::int64_t to, Random& random) {
  move_dim(variant, dim.tensor, dim.axis, std::clamp<std::int64_t>(to, 0, kLargestDim), random.pick(kTies));
  if (to <= dim.size || random.chance(0.4)) return;
  std::vector<Dim> others = free_dims(variant.c);
  random.shuffle(others);
  for (const Dim& other : others) {
    const std::int64_t size = variant.c.tensors[other.tensor].shape[other.axis];
    if (size != to && size > 2 && most_elements(variant.c) > kElementsWorthTrading)
      move_dim(variant, other.tensor, other.axis, 1 + random.below(3), Tie::equal);
  }
}

// Applies `change` to each attribute that lists something for each of `rank` axes.
template <class Function>
void change_axis_lists(Case& c, std::size_t rank, const Function& change) {
  const Value before = c.attributes;
  for (const auto& [attribute, value] : before.as_fields()) {
    if (!value->is_sequence() || value->items().size() != rank || is_axis_attribute(attribute)) continue;
    std::vector<Value> items = value->items();
    change(items);
    c.attributes.set(attribute, Value::sequence(value->kind(), std::move(items)));
  }
  for (TensorSpec& spec : c.tensors) {
    const Slot& slot = c.slots[spec.slot];
    const Value* constant = slot.form == Slot::Form::single ? find_override(c, slot) : nullptr;
    if (constant != nullptr && slot.role == Role::input && constant->items().size() != rank &&
        before.get(slot.name).items().size() == rank)
      reshape_input(spec, literal_shape(*constant));
  }
}

}  // namespace

std::int64_t other_size(std::int64_t size, Random& random) {
  switch (random.below(8)) {
    case 0:
    case 1: return random.pick(kPlainDims);
    case 2: return std::max<std::int64_t>(size + random.below(7) - 3, 1);
    case 3: return std::max<std::int64_t>(size >> (1 + random.below(4)), 1);
    case 4: return (std::min(size, kLargestDim) << (1 + random.below(4))) + random.below(3);
    case 5: return (std::int64_t{8} << random.below(12)) + (random.chance(0.6) ? 0 : random.below(3) - 1);
    case 6: return 1 + random.below(300);
    default: return std::llround(std::exp2(random.unit() * 19));
  }
}

Shape part_of_shape(const Shape& whole, Random& random) {
  if (whole.empty()) return random.chance(0.5) ? Shape() : Shape{1};
  Shape shape = whole;
  switch (random.below(11)) {
    case 0: return {whole.back()};
    case 1: return {whole.front()};
    case 2: return {1};
    case 3: shape.pop_back(); break;
    case 4: shape.back() = 1; break;
    case 5: shape[random.below(std::ssize(shape))] = 1; break;
    case 6: return random.chance(0.5) ? Shape{random.pick(whole)} : Shape();
    default: break;
  }
  return shape;
}

bool change_dim(Variant& variant, const ChangeSources& sources) {
  const std::vector<Dim> dims = free_dims(variant.c);
  if (dims.empty()) return false;
  Random& random = sources.random;
  const Dim& dim = random.pick(dims);
  set_dim(variant, dim, other_size(dim.size, random), random);
  return true;
}

// What the code compares is mostly a dim or an attribute, or grows or shrinks in proportion to one.
bool aim_at_comparison(Variant& variant, const ChangeSources& sources) {
  if (sources.open_comparisons.empty()) return false;
  Random& random = sources.random;
  const ComparedValues& met = random.pick(sources.open_comparisons);
  auto [from, to] = random.chance(0.5) ? std::pair(met.left, met.right) : std::pair(met.right, met.left);
  std::vector<Dim> dims = free_dims(variant.c);
  std::vector<AttributeInteger> integers = attribute_integers(variant);
  for (const Vocabulary::Attribute& attribute : sources.vocabulary.attributes) {
    if (attribute.usual.kind() == Value::Kind::integer &&
        variant.c.attributes.get(attribute.name).is_none() &&
        !variant.kept_attributes.contains(attribute.name))
      integers.push_back({.attribute = attribute.name, .value = attribute.usual.as_int64()});
  }
  const auto count_equal = [&](std::int64_t value) {
    return std::ranges::count(dims, value, &Dim::size) +
           std::ranges::count(integers, value, &AttributeInteger::value);
  };
  if (count_equal(from) == 0 && count_equal(to) > 0) std::swap(from, to);
  const bool is_direct = count_equal(from) > 0 && random.chance(0.6);
  if (is_direct) {
    std::erase_if(dims, [&](const Dim& dim) { return dim.size != from; });
    std::erase_if(integers, [&](const AttributeInteger& place) { return place.value != from; });
  }
  if (dims.empty() && integers.empty()) return false;
  const auto aimed = [&](std::int64_t value) -> std::int64_t {
    const std::int64_t near = random.chance(0.5) ? 0 : 2 * random.below(2) - 1;
    // A remainder is compared with 0.
    if (is_direct || from <= 0 || to <= 0) return value + to - from + near;
    const double scaled = static_cast<double>(value) * static_cast<double>(to) / static_cast<double>(from);
    const double beyond = random.chance(0.7) ? 1 : to > from ? 2 : 0.5;
    return std::llround(std::clamp<double>(std::ceil(scaled * beyond), -kLargestDim, kLargestDim)) + near;
  };
  if (integers.empty() || (!dims.empty() && random.chance(0.65))) {
    const Dim& dim = random.pick(dims);
    set_dim(variant, dim, std::max<std::int64_t>(aimed(dim.size), 1), random);
    return true;
  }
  const AttributeInteger& place = random.pick(integers);
  // Tiling seldom checks that a step or a window is more than nothing.
  const bool stays_positive = place.value > 0 && !place.path.empty();
  set_integer(variant.c, place,
              std::max<std::int64_t>(aimed(place.value), stays_positive ? 1 : -kLargestDim));
  variant.guesses.insert(fmt::format("the attribute '{}'", place.attribute));
  return true;
}

bool add_or_drop_axis(Variant& variant, const ChangeSources& sources) {
  Random& random = sources.random;
  Case& c = variant.c;
  const std::vector<std::size_t> inputs = free_inputs(c);
  if (inputs.empty() || has_structure(c)) return false;
  const std::size_t rank = c.tensors[random.pick(inputs)].shape.size();
  const bool adds = rank == 0 || (rank < kMostAxes && random.chance(0.55));
  const std::int64_t axis = random.below(static_cast<std::int64_t>(rank) + (adds ? 1 : 0));
  const auto change = [&](auto& items, auto added) {
    if (adds) {
      items.insert(items.begin() + axis, std::move(added));
    } else {
      items.erase(items.begin() + axis);
    }
  };
  const std::int64_t added_dim = 2 + random.below(4);
  const bool takes_longer = random.chance(0.5);
  for (const std::size_t i : shaped_tensors(variant)) {
    Shape shape = c.tensors[i].shape;
    if (shape.size() == rank || (takes_longer && shape.size() > rank)) change(shape, added_dim);
    if (shape.size() <= kMostAxes) reshape_input(c.tensors[i], std::move(shape));
  }
  if (rank > 0)
    change_axis_lists(c, rank, [&](std::vector<Value>& items) { change(items, random.pick(items)); });
  variant.guesses.insert("the ranks");
  return true;
}

bool derive_shape(Variant& variant, const ChangeSources& sources) {
  Case& c = variant.c;
  const std::vector<std::size_t> inputs = free_inputs(c);
  if (inputs.size() < 2 || has_structure(c)) return false;
  Random& random = sources.random;
  const Shape shape = part_of_shape(c.tensors[random.pick(inputs)].shape, random);
  // The shape of an optional input is the likeliest to have been guessed wrongly.
  const std::size_t drawn = random.pick(inputs);
  const std::size_t chosen =
      sources.vocabulary.optional_slots.contains(c.tensors[drawn].slot) ? drawn : random.pick(inputs);
  const Shape before = c.tensors[chosen].shape;
  const bool takes_its_likes = random.chance(0.3);
  for (const std::size_t i : inputs) {
    if (i == chosen || (takes_its_likes && i > chosen && c.tensors[i].shape == before))
      reshape_input(c.tensors[i], shape);
  }
  variant.guesses.insert(kGuessOfShapes);
  return true;
}

bool change_list_length(Variant& variant, const ChangeSources& sources) {
  Case& c = variant.c;
  const auto list = std::ranges::find(c.slots, Slot::Form::list, &Slot::form);
  if (list == c.slots.end() || list->count == 0) return false;
  const std::size_t before = list->count;
  const std::size_t length = sources.random.pick(kListLengths);
  for (std::size_t slot = 0; slot < c.slots.size(); ++slot) {
    const Slot own = c.slots[slot];
    if (own.form == Slot::Form::list && own.count == before) {
      std::vector<TensorSpec> members(length);
      for (std::size_t i = 0; i < length; ++i) members[i] = c.tensors[own.first + i % before];
      set_members(c, slot, members);
    } else if (own.count == 1 && is_free_input(c, own.first) &&
               c.tensors[own.first].shape == Shape{static_cast<std::int64_t>(before)}) {
      reshape_input(c.tensors[own.first], {static_cast<std::int64_t>(length)});
    }
  }
  c.attributes.erase("N");
  variant.guesses.insert("the lists' length");
  return true;
}

bool reorder_axes(Variant& variant, const ChangeSources& sources) {
  Case& c = variant.c;
  std::vector<std::string> orders(c.tensors.size());
  std::ranges::transform(c.tensors, orders.begin(), &TensorSpec::format);
  for (const Value& value : c.attributes.items()) {
    if (value.kind() == Value::Kind::text) orders.push_back(value.as_text());
  }
  std::erase_if(orders, [](const std::string& order) {
    return order != "NCHW" && order != "NHWC" && order != "NCDHW" && order != "NDHWC";
  });
  if (orders.empty() || has_structure(c)) return false;
  const std::string from = sources.random.pick(orders);
  const auto reorder = [channels_first = from[1] == 'C'](auto& items) {
    std::rotate(items.begin() + 1, channels_first ? items.begin() + 2 : items.end() - 1, items.end());
  };
  std::string to = from;
  reorder(to);
  for (const std::size_t i : shaped_tensors(variant)) {
    Shape shape = c.tensors[i].shape;
    if (shape.size() == from.size()) reorder(shape);
    reshape_input(c.tensors[i], std::move(shape));
  }
  for (TensorSpec& spec : c.tensors) {
    if (spec.format == from && spec.original_format == from) spec.original_format = to;
    if (spec.format == from) spec.format = to;
  }
  change_axis_lists(c, from.size(), reorder);
  for (const Value& key : std::vector(c.attributes.keys())) {
    if (c.attributes.get(key.as_text()) == Value::text(from)) c.attributes.set(key, Value::text(to));
  }
  variant.guesses.insert("the format");
  return true;
}

}  // namespace opvet
