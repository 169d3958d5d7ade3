#include "dumps/origin/blame.h"

#include <algorithm>
#include <cmath>

#include "dumps/origin/operations.h"
#include "tensor/real_view.h"

namespace opvet::dumps {
namespace {

using Cause = Blame::Cause;
using Match = Row::Match;

// How much a correct call may magnify the errors of its inputs.
constexpr double kGrowth = 8;
constexpr double kSpikeGrowth = 12;
// Rounding errors point every way, so a common factor is suspect much sooner than their size is.
constexpr double kGainGrowth = 3;
constexpr std::int64_t kFewestForGain = 48;
// A column that is nearly constant repeats one error, which a cube then triples.
constexpr double kColumnGrowth = 4;

std::optional<Cause> structural_cause(const Row& row) {
  if (row.match == Match::other_shape) return Cause::shape;
  if (row.match == Match::other_type) return Cause::type;
  if (row.compared() && row.distance.nonfinite > 0) return Cause::nonfinite;
  return std::nullopt;
}

// Underflow adds an error of a fixed size, which matters in a tensor of tiny values.
double underflow_share(const Leaf& actual, const Leaf& expected, const Distance& distance) {
  double error = 0;
  for (const Leaf* leaf : {&actual, &expected})
    error = std::max(error, leaf->dtype ? underflow_error(*leaf->dtype) : 0);
  return error / std::max(distance.scale, error + 1e-300);
}

// Where terms cancel, a small result keeps the absolute errors of the large ones.
bool cancellation_explains(const DumpedCall& call, const Distance& distance, double elements,
                           const Sources& sources) {
  double allowed = 2 * sources.absolute;
  if (call.direction != Direction::forward && elements != sources.elements) {
    // A weight's gradient multiplies each incoming column by every column of the forward input.
    allowed *= std::max(1.0, sources.forward_scale * std::sqrt(elements / sources.width));
  }
  // In a sum that is zero in theory, such as the gradient of a bias before a normalisation, all is error.
  if (distance.scale * std::sqrt(elements) < sources.norm / 50)
    allowed *= std::sqrt(std::max(1.0, sources.elements / elements));
  return distance.absolute <= allowed;
}

std::optional<Cause> excess_over(const Distance& distance, const Noise& noise, double rounding,
                                 std::int64_t elements, bool cancels) {
  const bool mostly_gain = std::abs(distance.gain) > 0.8 * distance.typical && elements >= kFewestForGain;
  if (mostly_gain && std::abs(distance.gain) > kGainGrowth * noise.gain + noise.level + 1.5 * rounding &&
      distance.overall > std::abs(distance.gain) / 2) {
    return Cause::gain;
  }
  const double explained = noise.level + rounding;
  // A few elements can all be small by chance.
  const double growth = kGrowth * (elements < 8 ? 3 : 1);
  if (cancels) return std::nullopt;
  if (distance.overall > growth * explained) return Cause::magnitude;
  if (distance.spike > std::max(kSpikeGrowth * (noise.spike + rounding), 3 * growth * explained))
    return Cause::spike;
  return std::nullopt;
}

// The share of elements that cross a jump is about the relative error, and each is then wholly different.
Noise across_jump(const Noise& noise) { return {std::sqrt(noise.level), INFINITY, noise.gain + noise.level}; }

}  // namespace

void Noise::include(const Noise& other) {
  level = std::max(level, other.level);
  spike = std::max(spike, other.spike);
  gain = std::max(gain, other.gain);
}

void Noise::include(const Distance& distance, std::int64_t elements) {
  include({distance.level(), std::max(distance.spike, distance.level()),
           elements < kFewestForGain ? distance.level() : std::abs(distance.gain)});
}

void Sources::include(const Sources& other) {
  noise.include(other.noise);
  rounding = std::max(rounding, other.rounding);
  nonfinite = nonfinite || other.nonfinite;
  incomparable = incomparable || other.incomparable;
  other_settings = other_settings || other.other_settings;
}

double working_rounding(double unit_roundoff, Dump::Mode mode) {
  // Long sums in float32 and float64 lose more than one rounding, since nothing wider holds them.
  const double rounding = unit_roundoff <= 0x1p-24 ? 16 * unit_roundoff : unit_roundoff;
  return mode == Dump::Mode::tensor ? rounding : std::max(rounding, 0x1p-18);
}

bool both_are_masked(const Comparison& comparison, const CallPair& pair, const Row& row) {
  const auto is_masked = [](const Leaf& leaf) {
    return is_mask(leaf.statistics[kMin].value) && leaf.statistics[kMax].value < INFINITY;
  };
  return is_masked(comparison.leaf(pair, row)) && is_masked(comparison.bench_leaf(pair, row));
}

bool explains_anything(const Sources& sources) {
  return sources.incomparable || sources.nonfinite || kGrowth * sources.noise.level >= 1;
}

std::optional<Blame> blame_output(const Comparison& comparison, const CallPair& pair, std::size_t index,
                                  const Sources& sources) {
  const Row& row = pair.rows[index];
  const DumpedCall& call = comparison.call(pair);
  const Leaf& leaf = comparison.leaf(pair, row);
  const auto blame = [&](Cause cause) { return Blame{cause, index, sources.noise.level + sources.rounding}; };
  const bool exact_inputs = sources.noise.level == 0 && !sources.incomparable && !sources.nonfinite;
  if (const auto cause = structural_cause(row)) {
    const bool explained =
        cause == Cause::nonfinite
            ? sources.nonfinite || (sources.incomparable && both_are_masked(comparison, pair, row))
            : sources.incomparable || (!exact_inputs && is_discontinuous(call));
    if (!explained) return blame(*cause);
  }
  if (row.recomputed.wrong()) return blame(Cause::recomputed);
  const bool number = row.match == Match::other_setting && leaf.kind == Leaf::Kind::number;
  if (!row.compared() && !number) return std::nullopt;
  const bool worked_out = row.recomputed.outcome == Recomputed::Outcome::right && !sources.other_settings;
  if (sources.incomparable || sources.nonfinite || row.distance.zero()) return std::nullopt;
  if (leaf.holds_integers() || (number && leaf.statistics[0].kind != Statistic::Kind::real)) {
    return exact_inputs ? std::optional(blame(Cause::integers)) : std::nullopt;
  }
  if (worked_out) return std::nullopt;

  const std::int64_t elements = element_count(leaf.shape);
  const double rounding = (number ? std::max(sources.rounding, 0x1p-20) : sources.rounding) +
                          underflow_share(leaf, comparison.bench_leaf(pair, row), row.distance);
  const Noise noise = !exact_inputs && is_discontinuous(call) ? across_jump(sources.noise) : sources.noise;
  const auto cause =
      excess_over(row.distance, noise, rounding, elements,
                  cancellation_explains(call, row.distance, static_cast<double>(elements), sources));
  if (cause) return blame(*cause);
  // A factor that the call only passes on shows, at half its size or more, in the worst element of an input.
  const double column_allowed =
      std::max(kColumnGrowth * (noise.level + rounding), 2 * noise.spike + rounding);
  return row.column_gain.certain > column_allowed ? std::optional(blame(Cause::column_gain)) : std::nullopt;
}

std::optional<Blame> blame_input(const Comparison& comparison, const CallPair& pair, std::size_t index,
                                 const Noise& earlier, double rounding) {
  const Row& row = pair.rows[index];
  const Leaf& leaf = comparison.leaf(pair, row);
  const auto blame = [&](Cause cause) { return Blame{cause, index, earlier.level + rounding}; };
  // Another layout of an input, or a scalar for a tensor, is no fault while the outputs agree.
  if (!row.compared() || row.distance.zero()) return std::nullopt;
  if (row.distance.nonfinite > 0) return blame(Cause::nonfinite);
  if (leaf.holds_integers()) return blame(Cause::integers);
  // A dump of modules does not show a `relu` that is called as a function between them.
  const DumpedCall& call = comparison.call(pair);
  const bool jumped =
      row.distance.gated && call.is_module() && call.direction == Direction::backward && earlier.level > 0;
  const auto cause =
      excess_over(row.distance, jumped ? across_jump(earlier) : earlier,
                  rounding + underflow_share(leaf, comparison.bench_leaf(pair, row), row.distance),
                  element_count(leaf.shape), false);
  return cause ? std::optional(blame(*cause)) : std::nullopt;
}

}  // namespace opvet::dumps
