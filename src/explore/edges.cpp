#include "explore/edges.h"

#include <fmt/format.h>

#include <algorithm>

#include "explore/example/integer_roles.h"
#include "explore/example/sentinels.h"
#include "inputs/structured.h"

namespace opvet {
namespace {

std::vector<Structure::Edge> edges_of(const Structure& structure) {
  using enum Structure::Edge;
  using Kind = Structure::Kind;
  switch (structure.kind) {
    case Kind::indices: return {repeats, ends, ignored};
    case Kind::distinct:
    case Kind::distinct_in_rows: return {ends, ignored};
    case Kind::sorted:
      return structure.extent.empty() ? std::vector<Structure::Edge>() : std::vector{repeats, ends};
    case Kind::positions: return {late, ends};
    case Kind::lengths:
    case Kind::offsets:
    case Kind::counts: return {empty, ends};
    case Kind::mask: return {runs, empty};
    case Kind::causal: return {window, empty, scattered, runs};
    case Kind::padding: return {ends, empty, scattered, runs};
    default: return {};
  }
}

std::optional<std::int64_t> declared_sentinel(const Case& row, const Space& space) {
  for (const Value* attributes : {&row.attributes, &space.defaults}) {
    for (const auto& [attribute, value] : attributes->as_fields()) {
      if (names_sentinel(attribute, *value)) return value->as_int64();
    }
  }
  return std::nullopt;
}

Option edge_option(const Case& row, std::size_t tensor, const Structure& pushed) {
  const auto apply = [=](Case& c) {
    c.tensors[tensor].structure = pushed;
    for (TensorSpec& other : c.tensors) {
      if (other.structure && other.structure->like == c.tensors[tensor].slot)
        other.structure->edge = pushed.edge;
    }
    follow_ignored_value(c);
  };
  return {.text = fmt::format("{} as {}", row.label(tensor), structure_text(pushed)), .apply = apply};
}

void add_customary_sentinels(const Case& row, std::size_t tensor, Structure pushed, Knob& knob) {
  for (const std::int64_t sentinel : customary_sentinels(row.tensors[tensor].dtype)) {
    pushed.sentinel = sentinel;
    knob.options.emplace_back(edge_option(row, tensor, pushed)).guessed_sentinel = tensor;
  }
}

Knob edge_knob(const Case& row, std::size_t tensor, const Structure& own,
               std::optional<std::int64_t> sentinel) {
  Knob knob{.aspect = Aspect::edges, .chance = 0.4};
  for (const Structure::Edge edge : edges_of(own)) {
    if (edge == own.edge) continue;
    Structure pushed = own;
    pushed.edge = edge;
    if (edge == Structure::Edge::ignored && !own.sentinel) pushed.sentinel = sentinel;
    if (edge == Structure::Edge::ignored && !pushed.sentinel) {
      add_customary_sentinels(row, tensor, pushed, knob);
      continue;
    }
    Option option = edge_option(row, tensor, pushed);
    // A kernel may count on a mask's shape. One that takes a scattered mask does not, and so must take any.
    option.tentative = edge == Structure::Edge::scattered;
    if (edge == Structure::Edge::runs && knob.options.back().tentative)
      option.needs = knob.options.size() - 1;
    if (own.is_mask()) option.mask = tensor;
    knob.options.push_back(std::move(option));
  }
  return knob;
}

Knob sentinel_knob(const Case& row, std::size_t tensor) {
  Knob knob{.aspect = Aspect::edges, .chance = 0.4};
  for (const std::int64_t sentinel : customary_sentinels(row.tensors[tensor].dtype)) {
    knob.options.push_back(
        {.text = fmt::format("{} with {} among its values", row.label(tensor), sentinel),
         .apply = [=](Case& c) { c.tensors[tensor].data.extras = {static_cast<long double>(sentinel)}; },
         .guessed_sentinel = tensor});
  }
  return knob;
}

}  // namespace

void follow_ignored_value(Case& c) {
  for (const auto& [attribute, value] : c.attributes.as_fields()) {
    for (TensorSpec& spec : c.tensors) {
      if (names_ignored_index(attribute, *value) && value->as_int64() >= 0 && spec.structure &&
          spec.structure->sentinel)
        spec.structure->sentinel = value->as_int64();
    }
  }
}

std::vector<Knob> edge_knobs(const Family& family, const Space& space) {
  const Case& row = family.row;
  std::vector<Knob> knobs;
  for (std::size_t i = 0; i < row.tensors.size(); ++i) {
    const TensorSpec& spec = row.tensors[i];
    if (!is_free_input(row, i) || (spec.structure && spec.structure->like)) continue;
    if (spec.structure || (spec.dtype == DType::boolean && !spec.data.stated)) {
      knobs.push_back(edge_knob(row, i, spec.structure.value_or(Structure{.kind = Structure::Kind::mask}),
                                declared_sentinel(row, space)));
    } else if (std::ranges::count(family.plain_integers, i) > 0 && spec.data.stated && spec.data.low >= 0) {
      knobs.push_back(sentinel_knob(row, i));
    }
  }
  return knobs;
}

}  // namespace opvet
