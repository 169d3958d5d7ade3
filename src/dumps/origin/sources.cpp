#include "dumps/origin/sources.h"

#include <algorithm>
#include <cmath>

#include "dumps/origin/operations.h"

namespace opvet::dumps {
namespace {

using Match = Row::Match;

// Scalars that differ by more are other settings, not the rounding errors of an earlier `item()`.
constexpr double kNoisiestScalar = 0.03;
// Masks such as -10000 have errors that never reach an output.
constexpr double kLargestData = 2000;

enum class Side : std::uint8_t { inputs, outputs };

// What was in a buffer before the call explains nothing that the call writes there.
bool is_old_content(const Comparison& comparison, const CallPair& pair, const Row& row) {
  if (!row.compared()) return false;
  const Leaf& leaf = comparison.leaf(pair, row);
  const DumpedCall& call = comparison.call(pair);
  if (is_never_read(call, leaf) || (leaf.path == "input.0" && is_assignment(call))) return true;
  return (row.distance.level() > 0.5 || row.distance.nonfinite > 0) && comparison.may_be_garbage(pair, row);
}

void include_row(const Leaf& leaf, const Row& row, const ErrorLevels& earlier, Sources& sources) {
  const double level = row.distance.level();
  if (row.match == Match::other_setting) {
    const bool noisy = leaf.statistics[0].kind == Statistic::Kind::real && level > 0 &&
                       level <= std::min(kNoisiestScalar, 8 * earlier.level);
    if (noisy) sources.noise.include(row.distance, 1);
    sources.other_settings = sources.other_settings || !noisy;
  } else if (row.match == Match::unreadable) {
    // dump.json still gives a lower bound.
    sources.noise.include(earlier);
    sources.noise.include(row.distance, 1);
    sources.nonfinite = sources.nonfinite || row.distance.nonfinite > 0;
  } else if (!row.compared()) {
    if (!leaf.is_tensor() && row.match != Match::other_type) return;
    // There is no telling how far off it is, but no further than what came before, or that has an origin.
    sources.noise.include(earlier);
    sources.other_settings = true;
  } else if (!row.distance.zero()) {
    sources.nonfinite = sources.nonfinite || row.distance.nonfinite > 0;
    sources.incomparable = sources.incomparable || leaf.holds_integers();
    sources.noise.include(row.distance, element_count(leaf.shape));
  }
}

Sources gather(const Comparison& comparison, const CallPair& pair, Side side, const ErrorLevels& earlier) {
  Sources sources;
  if (!pair.paired()) return {.noise = earlier};
  sources.rounding = call_rounding(comparison, pair);
  const Leaf* data = nullptr;
  for (const Row& row : pair.rows) {
    const Leaf& leaf = comparison.leaf(pair, row);
    if (leaf.is_output() != (side == Side::outputs) || is_old_content(comparison, pair, row)) continue;
    include_row(leaf, row, earlier, sources);
    if (!row.compared() || !leaf.dtype || is_integral(*leaf.dtype) || leaf.place == Leaf::Place::parameter)
      continue;
    // The first tensor is the data, and so is any other of its shape.
    if (data == nullptr) data = &leaf;
    if (leaf.shape != data->shape ||
        (leaf.statistics[kMin].value < -kLargestData && leaf.statistics[kMax].value <= 0))
      continue;
    sources.data.elements = static_cast<double>(std::max<std::int64_t>(1, element_count(leaf.shape)));
    sources.data.width =
        leaf.shape.empty() ? 1 : static_cast<double>(std::max<std::int64_t>(1, leaf.shape.back()));
    const double norm = row.distance.scale * std::sqrt(sources.data.elements);
    const double unseen = comparison.mode == Dump::Mode::tensor ? 0 : earlier.level;
    sources.data.norm = std::max(sources.data.norm, norm);
    sources.data.absolute =
        std::max(sources.data.absolute, row.distance.absolute + (sources.rounding / 2 + unseen) * norm);
  }
  return sources;
}

// Sends and receives have no common number, so they all count as one exchange.
std::string exchange_of(const DumpedCall& call) {
  const std::string name = operation_name(call);
  const bool point_to_point = name.ends_with("send") || name.ends_with("recv");
  return point_to_point ? "" : name + std::to_string(call.number) + (call.in_backward ? " backward" : "");
}

bool ran_inside(const Dump& dump, const DumpedCall& call, const DumpedCall& module) {
  const std::string_view outer = module.module_path();
  const std::string_view inner = dump.module_of(call);
  if (!inner.starts_with(outer) || call.is_gradient() != module.is_gradient()) return false;
  if (inner.size() > outer.size()) return inner[outer.size()] == '.';
  return !call.is_module() || call.direction == Direction::parameters_grad;
}

void include_children(const Comparison& comparison, std::size_t pair, const ErrorLevels& earlier,
                      Sources& sources) {
  const Dump& dump = comparison.target;
  const std::size_t module = comparison.calls[pair].target;
  for (std::size_t child = module; child-- > 0;) {
    if (is_incidental(dump.calls[child])) continue;
    if (!ran_inside(dump, dump.calls[child], dump.calls[module])) break;
    if (dump.calls[child].direction == Direction::parameters_grad) continue;
    Sources made =
        gather(comparison, comparison.calls[comparison.pair_of_target[child]], Side::outputs, earlier);
    made.other_settings = false;
    sources.include(made);
  }
}

// A gradient's record comes after the operators that made it, and they have been judged.
void include_operators(const Comparison& comparison, std::size_t pair, const ErrorLevels& earlier,
                       Sources& sources) {
  const Dump& dump = comparison.target;
  const std::size_t gradient = comparison.calls[pair].target;
  for (std::size_t index = gradient; index-- > 0;) {
    const DumpedCall& call = dump.calls[index];
    if (call.gradient_of != dump.calls[gradient].forward || call.node != dump.calls[gradient].node) break;
    const CallPair& made = comparison.calls[comparison.pair_of_target[index]];
    if (made.paired()) sources.noise.include(gather(comparison, made, Side::outputs, earlier).noise);
  }
}

bool takes_a_tensor(const DumpedCall& call) {
  return std::ranges::any_of(call.leaves,
                             [](const Leaf& leaf) { return leaf.is_tensor() && !leaf.is_output(); });
}

const CallPair* last_backward(const Comparison& comparison, std::size_t before) {
  constexpr std::size_t kFurthest = 64;
  for (std::size_t index = before; index-- > before - std::min(before, kFurthest);) {
    const CallPair& pair = comparison.calls[index];
    if (pair.paired() && comparison.call(pair).direction == Direction::backward) return &pair;
  }
  return nullptr;
}

}  // namespace

SourceFinder::SourceFinder(const std::vector<Comparison>& ranks) {
  for (const Comparison& comparison : ranks) {
    for (std::size_t index = 0; index < comparison.calls.size(); ++index) {
      const CallPair& pair = comparison.calls[index];
      const DumpedCall& call = comparison.call(pair);
      if (!pair.paired()) continue;
      if (call.is_module() && call.direction == Direction::backward)
        module_backwards_[{&comparison, call.forward}] = index;
      if (!call.is_collective()) continue;
      const Sources own = gather(comparison, pair, Side::inputs, {});
      Sources& all = collectives_[exchange_of(call)];
      all.include(own);
      all.data.absolute += own.data.absolute;
    }
  }
}

Sources SourceFinder::of(const Comparison& comparison, std::size_t index, const ErrorLevels& earlier) const {
  const CallPair& pair = comparison.calls[index];
  const DumpedCall& call = comparison.call(pair);
  Sources sources = gather(comparison, pair, Side::inputs, earlier);
  if (call.direction == Direction::parameters_grad) {
    const auto backward = module_backwards_.find({&comparison, call.forward});
    const double rounding = sources.rounding;
    if (backward != module_backwards_.end()) {
      sources = gather(comparison, comparison.calls[backward->second], Side::inputs, earlier);
    } else if (const CallPair* last = last_backward(comparison, index)) {
      // A module whose input needs no gradient has no backward call.
      sources = gather(comparison, *last, Side::outputs, earlier);
    }
    sources.rounding = std::max(sources.rounding, rounding);
  }
  if (call.forward != kNone) {
    const CallPair& forward = comparison.calls[comparison.pair_of_target[call.forward]];
    const Sources saved = gather(comparison, forward, Side::inputs, earlier);
    sources.include(saved);
    sources.include(gather(comparison, forward, Side::outputs, earlier));
    sources.data.forward_scale = saved.data.norm / std::sqrt(saved.data.elements);
  }
  if (call.forward != kNone && !call.node.empty()) include_operators(comparison, index, earlier, sources);
  if (call.gradient_of != kNone) {
    const CallPair& forward = comparison.calls[comparison.pair_of_target[call.gradient_of]];
    const DataError saved = gather(comparison, forward, Side::inputs, earlier).data;
    sources.data.forward_scale = saved.norm / std::sqrt(saved.elements);
  }
  if (call.is_collective()) {
    const Sources& all = collectives_.at(exchange_of(call));
    sources.include(all);
    sources.data.absolute = all.data.absolute;
  }
  if (call.is_module() && call.direction != Direction::parameters_grad)
    include_children(comparison, index, earlier, sources);
  // These have sources that the dump does not show: other uses of a shared weight, whatever was saved, or the
  // gradient that a module passes straight through. Statistics, for their part, can agree by chance.
  const bool unseen =
      call.direction == Direction::parameters_grad || call.direction == Direction::debug ||
      (call.direction == Direction::backward && (call.forward == kNone || !takes_a_tensor(call)));
  if (unseen || comparison.mode != Dump::Mode::tensor) sources.noise.include(earlier);
  return sources;
}

}  // namespace opvet::dumps
