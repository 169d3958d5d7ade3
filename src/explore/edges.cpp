#include "explore/edges.h"

#include <fmt/format.h>

#include "explore/example/integer_roles.h"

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

Knob edge_knob(const Case& row, std::size_t tensor, const Structure& own,
               std::optional<std::int64_t> sentinel) {
  Knob knob{.aspect = Aspect::edges, .chance = 0.4};
  for (const Structure::Edge edge : edges_of(own)) {
    Structure pushed = own;
    pushed.edge = edge;
    if (edge == Structure::Edge::ignored && !own.sentinel) pushed.sentinel = sentinel;
    if (edge == own.edge || (edge == Structure::Edge::ignored && !pushed.sentinel)) continue;
    const auto apply = [=](Case& c) {
      c.tensors[tensor].structure = pushed;
      for (TensorSpec& other : c.tensors) {
        if (other.structure && other.structure->like == c.tensors[tensor].slot) other.structure->edge = edge;
      }
    };
    Option option{.text = fmt::format("{} as {}", row.label(tensor), structure_text(pushed)), .apply = apply};
    // A kernel may count on a mask's shape. One that takes a scattered mask does not, and so must take any.
    option.tentative = edge == Structure::Edge::scattered;
    if (edge == Structure::Edge::runs && knob.options.back().tentative)
      option.needs = knob.options.size() - 1;
    if (own.is_mask()) option.mask = tensor;
    knob.options.push_back(std::move(option));
  }
  return knob;
}

}  // namespace

std::vector<Knob> edge_knobs(const Case& row, const Space& space) {
  std::vector<Knob> knobs;
  for (std::size_t i = 0; i < row.tensors.size(); ++i) {
    const TensorSpec& spec = row.tensors[i];
    if (!is_free_input(row, i) || (spec.structure && spec.structure->like)) continue;
    if (spec.structure || (spec.dtype == DType::boolean && !spec.data.stated))
      knobs.push_back(edge_knob(row, i, spec.structure.value_or(Structure{.kind = Structure::Kind::mask}),
                                declared_sentinel(row, space)));
  }
  return knobs;
}

}  // namespace opvet
