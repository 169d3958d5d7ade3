#include "explore/wide/variant.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "explore/covering/features.h"
#include "explore/family.h"
#include "run/case_parts.h"

namespace opvet {
namespace {

constexpr std::int64_t kMostDimFactor = 4;
constexpr long double kLargestMovedInteger = 0x1p40;

void collect_integers(const Value& value, AttributeInteger& place, std::vector<AttributeInteger>& all) {
  if (value.kind() == Value::Kind::integer && std::abs(value.as_number()) < kLargestMovedInteger)
    all.emplace_back(place).value = value.as_int64();
  for (std::size_t member = 0; value.is_sequence() && member < value.items().size(); ++member) {
    place.path.push_back(member);
    collect_integers(value.items()[member], place, all);
    place.path.pop_back();
  }
}

Value with_integer(const Value& whole, std::span<const std::size_t> path, std::int64_t value) {
  if (path.empty()) return Value::integer(value);
  std::vector<Value> items = whole.items();
  items[path[0]] = with_integer(items[path[0]], path.subspan(1), value);
  return Value::sequence(whole.kind(), std::move(items));
}

// Integers whose range ends at a dim are indices into it.
void move_index_ranges(Case& c, std::int64_t from, std::int64_t to) {
  for (TensorSpec& spec : c.tensors) {
    DataSpec& data = spec.data;
    if (!is_integral(spec.dtype) || size_of(spec.dtype) < 4 || !data.stated ||
        (data.high != from && data.high != from - 1))
      continue;
    data.high = std::max<long double>(data.high + (to - from), 0);
    data.low = std::min(std::max<long double>(data.low, -to), data.high);
  }
}

}  // namespace

std::vector<AttributeInteger> attribute_integers(const Variant& variant) {
  std::vector<AttributeInteger> all;
  for (const auto& [attribute, value] : variant.c.attributes.as_fields()) {
    if (variant.kept_attributes.contains(attribute)) continue;
    AttributeInteger place{attribute};
    collect_integers(*value, place, all);
  }
  return all;
}

void set_integer(Case& c, const AttributeInteger& place, std::int64_t value) {
  c.attributes.set(place.attribute, with_integer(c.attributes.get(place.attribute), place.path, value));
}

std::vector<std::size_t> shaped_tensors(const Variant& variant) {
  std::vector<std::size_t> tensors = free_inputs(variant.c);
  if (!variant.infers_outputs) std::ranges::copy(variant.c.output_tensors(), std::back_inserter(tensors));
  return tensors;
}

void set_members(Case& c, std::size_t slot, const std::vector<TensorSpec>& members) {
  const std::vector<Slot> slots = std::exchange(c.slots, {});
  const std::vector<TensorSpec> tensors = std::exchange(c.tensors, {});
  for (const Slot& own : slots) {
    const auto first = tensors.begin() + static_cast<std::ptrdiff_t>(own.first);
    std::vector<TensorSpec> specs =
        c.slots.size() == slot ? members : std::vector(first, first + static_cast<std::ptrdiff_t>(own.count));
    const Slot::Form form = own.form == Slot::Form::list ? own.form
                            : specs.empty()              ? Slot::Form::absent
                                                         : Slot::Form::single;
    c.add_slot(own.name, form, own.role, std::move(specs));
  }
  for (std::size_t i = 0; i < c.tensors.size(); ++i) {
    TensorSpec& spec = c.tensors[i];
    if (!spec.reuses) continue;
    const std::size_t of_input = tensors.at(*spec.reuses).slot;
    const std::size_t member = c.slots[spec.slot].form == Slot::Form::list
                                   ? i - c.slots[spec.slot].first
                                   : *spec.reuses - slots[of_input].first;
    const Slot& input = c.slots[of_input];
    spec.reuses = member < input.count ? std::optional(input.first + member) : std::nullopt;
  }
  if (c.tolerances.size() > 1) c.tolerances.resize(1);
}

void move_dim(Variant& variant, std::size_t tensor, std::size_t axis, std::int64_t to, Tie tie) {
  Case& c = variant.c;
  const TensorSpec chosen = c.tensors[tensor];
  const std::int64_t from = chosen.shape[axis];
  const auto moved = [&](const TensorSpec& spec, std::size_t own) {
    const std::int64_t dim = spec.shape[own];
    if (tie == Tie::multiples && from > 1 && dim > from && dim % from == 0 && dim / from <= kMostDimFactor)
      return dim / from * to;
    const bool is_tied = tie == Tie::from_end     ? spec.shape.size() - own == chosen.shape.size() - axis
                         : tie == Tie::from_start ? own == axis
                         : tie == Tie::none       ? own == axis && spec.slot == chosen.slot
                                                  : true;
    return dim == from && is_tied ? to : dim;
  };
  for (const std::size_t i : shaped_tensors(variant)) {
    Shape shape = c.tensors[i].shape;
    for (std::size_t own = 0; own < shape.size(); ++own) shape[own] = moved(c.tensors[i], own);
    reshape_input(c.tensors[i], std::move(shape));
  }
  // An index may point into another dim of this size, which has stayed.
  if (from > 2 && (to < from || tie == Tie::equal || tie == Tie::equal_and_attributes))
    move_index_ranges(c, from, to);
  for (const AttributeInteger& place : attribute_integers(variant)) {
    if (place.value != from || from < 2 || is_axis_attribute(place.attribute)) continue;
    if (tie == Tie::equal_and_attributes) set_integer(c, place, to);
    variant.guesses.insert(fmt::format("the attribute '{}'", place.attribute));
  }
  if (from < 2 || to < 1 || (tie != Tie::equal && tie != Tie::equal_and_attributes) ||
      !variant.infers_outputs)
    variant.guesses.insert(kGuessOfShapes);
}

std::optional<Variant> at_sizes_of(Variant variant, const Case& model) {
  bool has_moved = false;
  for (const std::size_t tensor : free_inputs(variant.c)) {
    const Slot& slot = model.slots[variant.c.tensors[tensor].slot];
    const Shape& own = variant.c.tensors[tensor].shape;
    if (slot.count == 0 || model.tensors[slot.first].shape.size() != own.size()) continue;
    for (std::size_t axis = 0; axis < own.size(); ++axis) {
      const std::int64_t size = model.tensors[slot.first].shape[axis];
      if (size == own[axis] || size < 1 || own[axis] < 2) continue;
      move_dim(variant, tensor, axis, size, Tie::equal);
      has_moved = true;
    }
  }
  if (!has_moved || !variant.guesses.empty() || most_elements(variant.c) > 2 * most_elements(model))
    return std::nullopt;
  return variant;
}

}  // namespace opvet
