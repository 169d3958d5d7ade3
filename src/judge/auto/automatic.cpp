// The `auto` standard, which derives the allowed error from the case. docs/standards.md gives its steps.
#include "judge/auto/automatic.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "judge/auto/budget.h"
#include "judge/auto/exact.h"
#include "judge/auto/excuses.h"
#include "judge/auto/lean.h"
#include "judge/auto/noise.h"

namespace opvet {
namespace {

Allowance exact_allowance(const Subject& subject, const Contract& contract) {
  const Grid grid(subject.actual.dtype);
  if (is_integral(grid.dtype)) {
    // `ulps` gives a quantised result its steps, but not the indices or masks beside a floating result.
    const auto& outputs = subject.evidence.outputs;
    const bool quantised = size_of(grid.dtype) <= 2 && grid.dtype != DType::boolean;
    return linear_allowance(
        quantised || (outputs.size() == 1 && grid.dtype != DType::boolean) ? contract.ulps.value_or(0) : 0,
        0);
  }
  return [grid](const Pair& pair) -> double {
    if (rounds_to_actual(pair, grid.dtype)) return pair.error;
    // Frameworks narrow a double by way of float32, and devices saturate a type that has no infinity.
    Pair stepped = pair;
    stepped.expected = static_cast<float>(pair.expected);
    stepped.expected_imag = static_cast<float>(pair.expected_imag);
    const bool by_float32 = size_of(grid.dtype) < 4 && rounds_to_actual(stepped, grid.dtype);
    return by_float32 || saturated(pair, grid) ? pair.error : 0;
  };
}

// What rounding before a step or a coordinate adds, where the output is not yet within `allowed`.
Allowance with_jumps(const Subject& subject, const Contract& contract, Allowance allowed) {
  if (!subject.pairs().all_within(allowed)) allowed = with_rounded_coordinates(subject, std::move(allowed));
  return with_steps(subject, contract, std::move(allowed));
}

// Of a sample of the elements, the share that is off by over `times` the allowed error.
double share_beyond(const PairReader& pairs, const Allowance& allowed, double times) {
  double seen = 0;
  double beyond = 0;
  pairs.each(
      [&](const Pair& pair) {
        ++seen;
        beyond += pair.error <= times * allowed(pair) ? 0 : 1;
      },
      kChunk);
  return beyond / seen;
}

// Passes a 16-bit kernel that is as good as its reference is in 16 bits.
bool rivals_its_reference(const Subject& subject,
                          const std::function<Allowance(const Contract&)>& allowance_under, Slopes slopes,
                          Ruling& ruling) {
  std::string words = as_precise_as_its_reference(subject, allowance_under, slopes);
  if (words.empty()) return false;
  ruling.warnings.push_back(std::move(words));
  return true;
}

// Learns about the noise until the output is within its budget, or plainly never will be.
bool settle(const Subject& subject, const Excuses& excuses, Ruling& ruling) {
  const PairReader pairs = subject.pairs();
  const auto is_within = [&] {
    ruling.allowed = excuses.added_to(error_budget(subject, subject.evidence.contract));
    return pairs.all_within(ruling.allowed);
  };
  if (is_within()) return true;
  if (subject.output.magnitudes.present()) return false;
  if (subject.noise.find_floor(subject.index)) {
    if (is_within()) return true;
    if (!excuses.any() && is_beyond_any_budget(subject, ruling.measures)) return false;
    const auto on_floor = [&](const Contract& contract) { return error_budget(subject, contract); };
    if (share_beyond(pairs, ruling.allowed, 4) > 0x1p-10 &&
        rivals_its_reference(subject, on_floor, Slopes::known_so_far, ruling))
      return true;
  }
  const double cancelled = most_left_by_cancelling(subject, subject.evidence.contract);
  const Allowance far_out = [&](const Pair& pair) { return std::max(100 * ruling.allowed(pair), cancelled); };
  while (!(subject.noise.rough_picture() && share_beyond(pairs, far_out, 1) > 0.02) &&
         subject.noise.learn_more()) {
    if (is_within()) return true;
  }
  return false;
}

void note_bias(const Subject& subject, Ruling& ruling) {
  const Contract& contract = subject.evidence.contract;
  std::string words = find_bias(subject, ruling.measures);
  if (!words.empty() && size_of(real_part(subject.actual.dtype)) >= 4)
    ruling.warnings.push_back(std::exchange(words, {}));
  if (words.empty() && size_of(intermediates_of(subject, contract)) < 4) words = find_gain(subject, contract);
  if (words.empty()) return;
  ruling.pass = false;
  ruling.kind = FindingKind::bias;
  ruling.reason = std::move(words);
}

// The last ways to pass, which cost the most.
void reconsider(const Subject& subject, bool exact, Ruling& ruling) {
  ruling.allowed = with_jumps(subject, subject.evidence.contract, std::move(ruling.allowed));
  ruling.pass = subject.pairs().all_within(ruling.allowed);
  if (ruling.pass) return;
  const auto allowance_under = [&](const Contract& contract) {
    return with_jumps(subject, contract, auto_allowance(subject, contract, exact));
  };
  ruling.pass = rivals_its_reference(subject, allowance_under, Slopes::measured, ruling) ||
                (!exact && cancels_as_its_reference(subject, ruling.allowed));
}

}  // namespace

Allowance auto_allowance(const Subject& subject, const Contract& contract, bool exact) {
  const Allowance allowed = exact ? exact_allowance(subject, contract) : error_budget(subject, contract);
  return Excuses(subject, contract).added_to(allowed);
}

std::optional<Ruling> condemn_blank(const Subject& subject) {
  const PairReader pairs = subject.pairs();
  const bool zeros = pairs.all([](const Pair& pair) { return pair.actual == 0 && pair.actual_imag == 0; });
  const bool blank = zeros || pairs.all([](const Pair& pair) { return std::isnan(pair.actual); });
  const auto right = [&](const Pair& pair) { return rounds_to_actual(pair, subject.actual.dtype); };
  if (!blank || subject.evidence.contract.random || pairs.all(right)) return std::nullopt;
  Ruling ruling;
  if (zeros) {
    Evidence strict = subject.evidence;
    strict.contract.ulps = 0;
    strict.unpromoted = nullptr;
    ruling =
        apply_auto({strict, subject.index, subject.output, subject.actual, subject.settings, subject.noise});
    if (ruling.pass || cancels_as_its_reference(subject, ruling.allowed)) return std::nullopt;
  } else {
    ruling.allowed = Excuses(subject, subject.evidence.contract).added_to(linear_allowance(0, 0));
    require_every_element(subject, ruling);
    if (ruling.pass) return std::nullopt;
    ruling.measures = subject.measure({});
  }
  ruling.advice = nullptr;
  ruling.reason = fmt::format("an output that is all {} fails every standard", zeros ? "zero" : "NaN");
  return ruling;
}

Ruling apply_auto(const Subject& subject) {
  const Contract& contract = subject.evidence.contract;
  if (contract.random) return apply_distribution(subject);
  Ruling ruling;
  const Measures& measures = ruling.measures = subject.measure({.in_ulps = true});
  const bool integral = is_integral(subject.actual.dtype);
  const bool identical = measures.inexact + measures.nonfinite_mismatches == 0;
  const bool inferable = !identical && !contract.ulps && !contract.intermediates;
  const bool exact = integral || contract.exact || (inferable && (is_cast(subject) || only_selects(subject)));
  const double sure = !exact ? sure_ulps(subject, contract) : integral ? 0 : 0.49;
  if (measures.nonfinite_mismatches == 0 && measures.max_ulps <= sure) {
    ruling.allowed = exact ? exact_allowance(subject, contract)
                           : [ulps = sure, grid = Grid(subject.actual.dtype)](const Pair& pair) {
                               return pair.finite() ? ulps * grid.ulp(pair.magnitude) : 0.0;
                             };
  } else if (exact) {
    ruling.allowed = Excuses(subject, contract).added_to(exact_allowance(subject, contract));
    ruling.pass = subject.pairs().all_within(ruling.allowed);
  } else {
    const Excuses excuses(subject, contract);
    ruling.pass = settle(subject, excuses, ruling);
    if (ruling.pass && subject.noise.find_leaks(subject.index)) {
      ruling.warnings.clear();
      ruling.pass = settle(subject, excuses, ruling);
    }
  }
  if (!ruling.pass) reconsider(subject, exact, ruling);

  if (!integral) ruling.numbers = {{"max_ulps", measures.max_ulps}};
  if (ruling.pass) ruling.precision = percent_text(1);
  if (!ruling.pass) {
    ruling.advice = [subject, measures, exact](const Diagnosis& diagnosis) {
      return advise(subject, measures, diagnosis, exact);
    };
    if (exact && !integral && measures.nonfinite_mismatches == 0 && measures.max_ulps < 1) {
      if (const RoundingRule* rule = wrong_rounding(subject, 2)) {
        ruling.reason = rule->words;
        ruling.kind = FindingKind::bias;
      }
    }
  } else if (!exact) {
    note_bias(subject, ruling);
  }
  if (!integral && !contract.any_zero_sign) ruling.undeclared_zero_signs = measures.wrong_zero_signs;
  return ruling;
}

}  // namespace opvet
