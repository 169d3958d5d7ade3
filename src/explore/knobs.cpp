#include "explore/knobs.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "explore/attribute_knobs.h"
#include "explore/edges.h"
#include "explore/example/axis_ties.h"
#include "operators/contract_for.h"
#include "run/case_parts.h"

namespace opvet {
namespace {

constexpr std::int64_t kAddedDim = 3;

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
std::vector<DType> likely_dtypes(DType main, const Space& space, const Scope& scope) {
  using enum DType;
  if (!scope.dtypes.empty()) return scope.dtypes;
  if (main == boolean || is_complex(main)) return {};
  std::vector<DType> dtypes =
      is_floating(main) ? std::vector{float32, float16, bfloat16} : std::vector{int32, int64, int16, int8};
  std::erase_if(dtypes, [&](DType dtype) { return std::ranges::count(space.lacking_dtypes, dtype) > 0; });
  return dtypes;
}

void add_likely_dtypes(const Case& row, const Space& space, const Scope& scope, Knob& knob) {
  const DType main = main_dtype(row);
  const auto replace = [&](DType dtype, std::optional<std::size_t> only = {}) {
    std::vector<DType> dtypes;
    for (std::size_t i = 0; i < row.tensors.size(); ++i) {
      const bool is_data = !has_fixed_values(row, i) && (is_floating(main) || !row.tensors[i].structure);
      const bool follows = only ? i == *only : row.tensors[i].dtype == main && is_data;
      dtypes.push_back(follows ? dtype : row.tensors[i].dtype);
    }
    add_dtypes(row, dtypes, only.has_value(), knob);
  };
  for (const DType dtype : likely_dtypes(main, space, scope)) replace(dtype);
  const std::vector<std::size_t> inputs = free_inputs(row);
  if (!scope.dtypes.empty() || !is_floating(main) || inputs.size() != 2 || lists_outputs(row)) return;
  const TensorSpec& first = row.tensors[inputs[0]];
  const TensorSpec& second = row.tensors[inputs[1]];
  if (first.shape != second.shape || first.dtype != second.dtype) return;
  for (const std::size_t input : inputs)
    replace(main == DType::float32 ? DType::float16 : DType::float32, input);
}

Knob maker_dtype_knob(const Case& row, const Space& space, const Scope& scope) {
  Knob knob{.aspect = Aspect::dtypes, .chance = 0.5};
  const DType own = main_dtype(row);
  for (const DType dtype : likely_dtypes(own, space, scope)) {
    const auto apply = [=](Case& c) {
      c.attributes.set(kMakerDtype, Value::text(std::string(name(dtype))));
      if (size_of(own) == 2) c.contract = following_dtypes(c.contract, std::vector{dtype});
    };
    if (dtype != own) knob.options.push_back({std::string(name(dtype)), apply});
  }
  return knob;
}

Knob dtype_knob(const Case& row, const Space& space, const Scope& scope) {
  Knob knob{.aspect = Aspect::dtypes, .chance = 0.5};
  if (space.dtype_sets.empty()) add_likely_dtypes(row, space, scope, knob);
  for (const std::vector<DType>& of_slots : space.dtype_sets) {
    const bool is_wanted =
        scope.dtypes.empty() || std::ranges::find_first_of(of_slots, scope.dtypes) != of_slots.end();
    if (of_slots.size() != row.slots.size() || !is_wanted) continue;
    std::vector<DType> dtypes(row.tensors.size());
    std::ranges::transform(row.tensors, dtypes.begin(),
                           [&](const auto& spec) { return of_slots[spec.slot]; });
    add_dtypes(row, dtypes, false, knob);
    knob.chance = 1 - 1.0 / static_cast<double>(knob.options.size());
  }
  return knob;
}

// Does a structure count along one of this input's axes, or is it one that does?
bool is_anchored(const Case& row, std::size_t tensor) {
  const auto counts_along_it = [&](const TensorSpec& spec) {
    const auto is_its = [&](const Structure::Factor& factor) {
      return factor.attribute.empty() && factor.slot == row.tensors[tensor].slot;
    };
    return spec.structure && std::ranges::any_of(spec.structure->extent, is_its);
  };
  const std::optional<Structure>& own = row.tensors[tensor].structure;
  return (own && !own->extent.empty()) || std::ranges::any_of(row.tensors, counts_along_it);
}

// Whether `changed` lacks a dim of this input that another one has.
bool loses_shared_dim(const Case& row, std::size_t input, const Shape& changed) {
  const Shape& own = row.tensors[input].shape;
  return std::ranges::any_of(own, [&](std::int64_t dim) {
    const auto has_it = [&](std::size_t other) {
      return other != input && std::ranges::count(row.tensors[other].shape, dim) > 0;
    };
    return dim > 1 && std::ranges::count(changed, dim) < std::ranges::count(own, dim) &&
           std::ranges::any_of(free_inputs(row), has_it);
  });
}

// Is one of the axes that `changed` lacks a multiple or a quotient of another dim?
bool breaks_proportion(const Family& family, std::size_t input, const Shape& changed) {
  const Shape& own = family.row.tensors[input].shape;
  const auto is_scaled = [](const SizePlace& place) { return place.factor > 1 || place.divisor > 1; };
  const auto is_lost = [&](const SizePlace& place) {
    if (!place.attribute.empty() || place.tensor != input) return false;
    const std::int64_t axis = place.position + std::ssize(changed) - std::ssize(own);
    return axis < 0 || changed[axis] != own[place.position];
  };
  return std::ranges::any_of(family.sizes, [&](const FreeSize& size) {
    return std::ranges::any_of(size.places, is_scaled) && std::ranges::any_of(size.places, is_lost);
  });
}

Knob broadcast_knob(const Family& family) {
  const Case& row = family.row;
  Knob knob{.aspect = Aspect::broadcasts, .chance = 0.2};
  const std::vector<std::size_t> inputs = free_inputs(row);
  const std::vector<AxisTie> ties = axis_ties(row);
  for (const std::size_t input : inputs) {
    const Shape& own = row.tensors[input].shape;
    const auto binds_it = [&](const AxisTie& tie) { return tie.input == input || tie.whole == input; };
    if (inputs.size() < 2 || row.role(input) != Role::input || !is_probed_member(row, input) || own.empty() ||
        is_anchored(row, input) || std::ranges::any_of(ties, binds_it))
      continue;
    const auto add = [&](const std::string& text, const std::function<Shape(Shape)>& change) {
      if (breaks_proportion(family, input, change(own))) return;
      const auto apply = [=](Case& c) { reshape_input(c.tensors[input], change(c.tensors[input].shape)); };
      knob.options.push_back({.text = fmt::format("{} {}", row.label(input), text),
                              .apply = apply,
                              .is_broadcast = loses_shared_dim(row, input, change(own))});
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
  Knob knob{.aspect = Aspect::ranks, .chance = 0.2};
  const std::vector<std::size_t> inputs = free_inputs(row);
  // Nothing tells which axis would then be the one that is counted along.
  if (std::ranges::any_of(inputs, [&](std::size_t input) { return is_anchored(row, input); })) return knob;
  const int own = greatest_rank(row);
  for (const int wanted : {own + 1, own + 2, own - 1, 1, 0}) {
    const std::string text = fmt::format("rank {}", wanted);
    if (wanted < 0 || wanted == own || std::ranges::count(knob.options, text, &Option::text) > 0) continue;
    knob.options.push_back({.text = text,
                            .apply = [=](Case& c) { change_rank(c, own, wanted, false); },
                            .is_flat = (wanted < 2),
                            .adds_axes = (wanted > own)});
  }
  if (inputs.size() > 1 && std::ssize(row.tensors[inputs[0]].shape) == own) {
    const auto is_like_first = [&](std::size_t input) {
      return row.tensors[input].shape == row.tensors[inputs[0]].shape;
    };
    knob.options.push_back({.text = fmt::format("{} of rank {}", row.label(inputs[0]), own + 1),
                            .apply = [=](Case& c) { change_rank(c, own, own + 1, true); },
                            .adds_axes = true,
                            .needs_broadcasting = std::ranges::count_if(inputs, is_like_first) > 1});
  }
  return knob;
}

void leave_out(Case& c, std::size_t slot) {
  const Case whole = c;
  c.slots.clear();
  c.tensors.clear();
  for (const Slot& own : whole.slots) {
    const auto first = whole.tensors.begin() + static_cast<std::ptrdiff_t>(own.first);
    const bool stays = c.slots.size() != slot;
    c.add_slot(own.name, stays ? own.form : Slot::Form::absent, own.role,
               {first, first + static_cast<std::ptrdiff_t>(stays ? own.count : 0)});
  }
}

Knob optional_knob(const Case& row, std::size_t slot) {
  Knob knob{.aspect = Aspect::optional, .argument = row.slots[slot].name, .chance = 0.25};
  knob.options.push_back({fmt::format("{} left out", row.label(row.slots[slot].first)),
                          [slot](Case& c) { leave_out(c, slot); }});
  return knob;
}

}  // namespace

std::vector<Knob> knobs_of(const Laboratory& laboratory, const Space& space, const Scope& scope) {
  const Case& row = laboratory.family.row;
  std::vector<Knob> knobs;
  if (scope.varies(Aspect::attributes)) knobs = attribute_knobs(laboratory, space);
  if (row.has_maker()) {
    if (row.attributes.find(kMakerDtype) != nullptr) knobs.push_back(maker_dtype_knob(row, space, scope));
  } else if (!space.tensors_follow_parameters && !free_inputs(row).empty()) {
    std::ranges::move(edge_knobs(laboratory.family, space), std::back_inserter(knobs));
    knobs.insert(knobs.end(),
                 {dtype_knob(row, space, scope), broadcast_knob(laboratory.family), rank_knob(row)});
    // Last, since the others go by the numbers of tensors.
    for (const std::size_t slot : space.optional_slots) knobs.push_back(optional_knob(row, slot));
  }
  if (!row.has_maker() && !space.tensors_follow_parameters) keep_axis_ties(row, knobs);
  std::erase_if(knobs,
                [&](const Knob& knob) { return knob.options.size() < 2 || !scope.varies(knob.aspect); });
  return knobs;
}

}  // namespace opvet
