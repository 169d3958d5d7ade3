#include "explore/edges.h"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "explore/example/integer_roles.h"
#include "explore/example/oracle.h"
#include "explore/example/patterns.h"
#include "inputs/structured.h"
#include "tensor/convert.h"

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
  if (info(row.tensors[tensor].dtype).lowest >= 0) return;
  for (const std::int64_t sentinel : {-100, -1}) {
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

// With `index` in place of all but the first, since a mean over none has no agreed value.
std::optional<Tensors> answer_with(const Oracle& oracle, std::size_t tensor, double index) {
  Tensors inputs = oracle.inputs;
  const Tensor& own = inputs[tensor] = cast(inputs[tensor], inputs[tensor].dtype);
  for (std::int64_t flat = 0; flat < own.elements(); ++flat)
    store_element(own.dtype, flat > 0 || own.elements() == 1 ? index : 0, own.at(flat));
  return oracle.answer(inputs);
}

}  // namespace

bool singles_out_sentinel(Worker& worker, const Case& c, std::size_t tensor) {
  const std::optional<Structure>& structure = c.tensors[tensor].structure;
  if (!structure || !structure->sentinel) return false;
  const auto sentinel = static_cast<double>(*structure->sentinel);
  const double extent = extent_in(c, structure->extent).value_or(0);
  const Oracle oracle(worker, c);
  if (!oracle.ready() || extent <= 0) return false;
  std::map<double, std::optional<Tensors>> answers;
  const auto answer = [&](double index) -> const std::optional<Tensors>& {
    if (!answers.contains(index)) answers[index] = answer_with(oracle, tensor, index);
    return answers[index];
  };
  const auto alike = [&](double one, double other) {
    const std::optional<Tensors>& first = answer(one);
    const std::optional<Tensors>& second = answer(other);
    return first && second && agree(*first, *second);
  };
  // It is neither rejected, nor counted from the end, nor clamped.
  const auto has_meaning = [&](double index) {
    return answer(index) && !alike(index, index - extent * std::floor(index / extent)) && !alike(index, 0);
  };
  return has_meaning(sentinel) && (!has_meaning(sentinel - 1) || (sentinel == -1 && !answer(extent)));
}

void follow_ignored_value(Case& c) {
  for (const auto& [attribute, value] : c.attributes.as_fields()) {
    for (TensorSpec& spec : c.tensors) {
      if (names_sentinel(attribute, *value) && value->as_int64() >= 0 && spec.structure &&
          spec.structure->sentinel && mentions(attribute, {"ignore"}))
        spec.structure->sentinel = value->as_int64();
    }
  }
}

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
