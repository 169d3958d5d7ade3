#include "explore/edges.h"

#include <fmt/format.h>

#include <cmath>
#include <functional>

#include "explore/example/integer_roles.h"
#include "explore/example/oracle.h"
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

enum class Reading : std::uint8_t { rejected, from_the_end, its_own };

// What the reference makes of an index outside the extent, put wherever `replaces` says.
Reading reading_of(const Oracle& oracle, std::size_t tensor, const std::function<bool(double)>& replaces,
                   double index, double extent) {
  const auto answer_with = [&](double value) {
    Tensors inputs = oracle.inputs;
    const Tensor& own = inputs[tensor] = cast(inputs[tensor], inputs[tensor].dtype);
    for (std::int64_t flat = 0; flat < own.elements(); ++flat) {
      if (replaces(load_element(own.dtype, own.at(flat)))) store_element(own.dtype, value, own.at(flat));
    }
    return oracle.answer(inputs);
  };
  const std::optional<Tensors> answer = answer_with(index);
  if (!answer) return Reading::rejected;
  const std::optional<Tensors> wrapped = answer_with(index - extent * std::floor(index / extent));
  return wrapped && agree(*answer, *wrapped) ? Reading::from_the_end : Reading::its_own;
}

}  // namespace

bool singles_out_sentinel(Worker& worker, const Case& c, std::size_t tensor) {
  const std::optional<Structure>& structure = c.tensors[tensor].structure;
  if (!structure || !structure->sentinel) return false;
  const auto sentinel = static_cast<double>(*structure->sentinel);
  const double extent = extent_in(c, structure->extent).value_or(0);
  const Oracle oracle(worker, c);
  if (!oracle.ready() || extent <= 0) return false;
  const auto reading = [&](double index) {
    const Reading planted =
        reading_of(oracle, tensor, [&](double value) { return value == sentinel; }, index, extent);
    // None may have been planted, or only where the reference does not look.
    if (planted != Reading::from_the_end) return planted;
    return reading_of(oracle, tensor, [](double) { return true; }, index, extent);
  };
  if (reading(sentinel) != Reading::its_own) return false;
  return reading(sentinel - 1) != Reading::its_own ||
         (sentinel == -1 && reading(extent) == Reading::rejected);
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
