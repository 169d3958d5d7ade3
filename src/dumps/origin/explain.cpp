#include "dumps/origin/explain.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "dumps/origin/assignment.h"
#include "dumps/origin/operations.h"

namespace opvet::dumps {
namespace {

using Cause = Blame::Cause;

std::string excess_text(const Row& row, Excess excess) {
  switch (excess) {
    case Excess::gain: return fmt::format("is about {:.5g} times the bench", 1 + row.distance.gain);
    case Excess::column_gain:
      return fmt::format("is about {:.5g} times the bench at index {} of its last axis",
                         1 + row.column_gain.gain, row.column_gain.column);
    case Excess::spike:
      return fmt::format("has elements that are {} off the bench", percent(row.distance.spike));
    default: return fmt::format("is {} off the bench", percent(row.distance.overall));
  }
}

Finding headline(const Row& row, const Leaf& leaf, const Leaf& other, const Blame& blame) {
  if (!leaf.is_tensor() || blame.cause == Cause::shape || blame.cause == Cause::type) {
    const FindingKind kind = blame.cause == Cause::shape  ? FindingKind::shape
                             : blame.cause == Cause::type ? FindingKind::dtype
                                                          : FindingKind::value;
    return {kind, fmt::format("is {}, and {} in the bench", leaf_text(leaf), leaf_text(other))};
  }
  switch (blame.cause) {
    case Cause::nonfinite:
      return {FindingKind::nonfinite,
              fmt::format("differs from the bench in NaN or infinity: its range is {}, against {}",
                          range_text(leaf), range_text(other))};
    case Cause::recomputed:
      if (row.recomputed.outcome == Recomputed::Outcome::wrong_gain) {
        return {FindingKind::bias,
                fmt::format("is {:.5g} times what the call's own inputs give", 1 + row.recomputed.gain)};
      }
      if (!row.compared()) return {FindingKind::value, "is not what the call's own inputs give"};
      return {FindingKind::value,
              fmt::format("is not what the call's own inputs give, and is {} off the bench",
                          percent(row.distance.overall))};
    case Cause::integers: return {FindingKind::value, "holds other integers than the bench"};
    case Cause::checksum:
      return {FindingKind::value,
              "has the first checksum that differs; checksums cannot tell a fault from another rounding"};
    default:
      return {FindingKind::value,
              fmt::format("{}, where {} explain {}", excess_text(row, blame.excess),
                          leaf.is_output() ? "its inputs and dtype" : "the calls before it",
                          percent(blame.explained))};
  }
}

std::optional<Diagnosis> locate_errors(const Comparison& comparison, const CallPair& pair,
                                       const Blame& blame) {
  const Row& row = pair.rows[blame.row];
  if (row.match != Row::Match::measured && !pair.alone) return std::nullopt;
  const LoadedCall call = load_call(comparison.target, pair.target);
  const Tensor& actual = call.tensors[row.target];
  if (!actual.present()) return std::nullopt;
  if (blame.cause == Cause::recomputed) {
    const LoadedCall forward = load_call(comparison.target, call.call->forward);
    if (auto own = diagnose_recomputed({call, forward, row.target}, row.recomputed); own || pair.alone)
      return own;
  }
  const auto assignment =
      row.only_changed
          ? Assignment::find(call, row.target, load_call(comparison.bench, pair.bench), row.bench)
          : std::nullopt;
  const Tensor expected =
      assignment ? assignment->expected() : comparison.bench.load(comparison.bench_leaf(pair, row));
  const double growth = blame.excess == Excess::gain ? 1 : blame.excess == Excess::column_gain ? 2 : 4;
  const double share = is_integral(actual.dtype) ? 0 : growth * blame.explained;
  return diagnose(
      PairReader(actual, expected, /*imitate_overflow=*/false), [&](const Pair& element) -> double {
        if (!element.finite()) return 0;
        return is_mask(element.expected) ? INFINITY : share * (element.magnitude + row.distance.scale);
      });
}

Explanation as_replayed(const Verdict& verdict, std::size_t output) {
  Explanation explanation{*std::ranges::find(verdict.findings, output, &Finding::output),
                          verdict.metrics[output].picture};
  explanation.finding.message = "replayed on its own inputs, " + explanation.finding.message;
  explanation.finding.output.reset();
  return explanation;
}

}  // namespace

std::string percent(double share) {
  return share >= 1 ? fmt::format("{:.0f}%", 100 * share)
                    : fmt::format("{:.2g}%", std::min(100 * share, 99.0));
}

Explanation explain(const Comparison& comparison, const Fault& fault, const Blame& blame, bool locate) {
  const CallPair& pair = comparison.calls[fault.seen_at];
  const Row& row = pair.rows[blame.row];
  const Leaf& leaf = comparison.leaf(pair, row);
  if (const auto found = comparison.replayed.find(fault.seen_at); found != comparison.replayed.end() &&
                                                                  blame.cause == Cause::recomputed &&
                                                                  found->second.unchecked_reason.empty())
    return as_replayed(found->second, output_position(comparison.call(pair), leaf).value_or(0));
  Explanation explanation{headline(row, leaf, pair.alone ? leaf : comparison.bench_leaf(pair, row), blame)};
  std::string& message = explanation.finding.message;
  const DumpedCall& call = comparison.call(pair);
  message = fmt::format(
      "{} {}", fault.pair == fault.seen_at && !leaf.path.empty() ? leaf.path : call.row_name(leaf), message);

  if (auto found = locate ? locate_errors(comparison, pair, blame) : std::nullopt;
      found && found->wrong > 0) {
    message += ". " + count_text(*found);
    explanation.picture = std::move(found->picture);
  }
  if (fault.pair != fault.seen_at) {
    message += comparison.calls[fault.pair].paired()
                   ? ". It comes from the part of this call that the dump leaves out"
                   : ". It comes from this call, which the bench does not make";
  } else if (!leaf.is_output()) {
    message +=
        ". It arrives so: the cause is in the data, the weights, a call that was not dumped, or unfilled "
        "parts of an `empty` buffer";
  } else if (is_random(call)) {
    message += ". The call draws random numbers: turn it off, or give both runs the same draws";
  }
  return explanation;
}

}  // namespace opvet::dumps
