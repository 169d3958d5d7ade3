// The `auto` standard, which derives the allowed error from the case. docs/standards.md gives its steps.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "judge/bias.h"
#include "judge/budget.h"
#include "judge/exact.h"
#include "judge/excuses.h"
#include "judge/noise.h"
#include "judge/standard.h"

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

Allowance allowance(const Subject& subject, const Contract& contract, bool exact) {
  return exact ? exact_allowance(subject, contract) : error_budget(subject, contract);
}

// Learns about the noise until the output is within its budget, or plainly never will be.
bool settle(const Subject& subject, const Excuses& excuses, Ruling& ruling) {
  const PairReader pairs = subject.pairs();
  while (true) {
    ruling.allowed = excuses.added_to(error_budget(subject, subject.evidence.contract));
    if (pairs.all_within(ruling.allowed)) return true;
    if (subject.output.magnitudes.present()) return false;
    const auto far_out = [&](const Pair& pair) { return 100 * ruling.allowed(pair); };
    if (subject.noise.rough_picture() && 50 * pairs.count_beyond(far_out) > subject.actual.elements())
      return false;
    if (!subject.noise.learn_more()) return false;
  }
}

struct Declaration {
  std::string words;
  std::string cause;
};

// The declarations that might explain a failure, the least sweeping first.
std::vector<Declaration> candidates(const Subject& subject, const Measures& measures, const Autopsy& autopsy,
                                    bool exact) {
  const DType dtype = real_part(subject.actual.dtype);
  std::vector<Declaration> found = {{"flushes_subnormals", "flushing subnormal numbers to zero"}};
  if (has_nonfinite_input(subject.evidence))
    found.push_back({"finite_only", "not handling NaN or infinite inputs"});
  if (is_integral(dtype) && size_of(dtype) == 1 && dtype != DType::boolean && measures.max_abs_error == 1 &&
      20 * autopsy.wrong <= measures.elements && autopsy.where.empty()) {
    found.push_back({"ulps=1", "quantising values that lie near a step"});
  }
  // A loss of precision has no place of its own, and makes no NaN.
  if (exact || autopsy.nonfinite > 0 || !autopsy.where.empty() || autopsy.how.starts_with("all are zero"))
    return found;
  const Declaration approximation = {fmt::format("ulps={}", std::ceil(measures.max_ulps * 1.25)),
                                     "an approximation"};
  const bool narrow = size_of(dtype) < 4;
  const bool sums = terms_of(subject) >= 8;
  if (!narrow && !sums && measures.max_ulps <= 1000) found.push_back(approximation);
  std::vector<DType> lower = {DType::float16, DType::bfloat16};
  if (dtype == DType::float64) lower = {DType::float32};
  if (size_of(dtype) == 2) lower = {dtype};
  // Rounding to nearest errs both ways, though a narrow sum can stall on one side.
  if (autopsy.how.starts_with("a constant")) return found;
  const bool one_sided = autopsy.how.starts_with("all err") || autopsy.how.starts_with("all are too");
  for (const DType kept : one_sided ? std::vector<DType>{} : lower) {
    found.push_back({fmt::format("intermediates={}", name(kept)),
                     fmt::format("rounding values to {} on the way", name(kept))});
  }
  for (const DType kept : sums ? lower : std::vector<DType>{}) {
    found.push_back({fmt::format("accumulator={}", name(kept)),
                     fmt::format("a {}-bit accumulator ({})", 8 * size_of(kept), name(kept))});
  }
  if (narrow && !sums && measures.max_ulps <= 16) found.push_back(approximation);
  return found;
}

std::string advise(const Subject& subject, const Measures& measures, const Autopsy& autopsy, bool exact) {
  const auto sentence = [](const Declaration& declaration) {
    const bool widens = declaration.words.find('=') != std::string::npos;
    return fmt::format(
        "It would be explained by {}; if that is by design, add `{}` to the case's contract{}",
        declaration.cause, declaration.words,
        widens ? ". Read the kernel first: a small slip in its logic looks the same, and would then pass"
               : "");
  };
  if (is_integral(subject.actual.dtype) && differs_only_in_ties(subject)) {
    return sentence({"any_tie_order", "another choice among equal values"});
  }
  // In float64 the reference has no more range than the kernel.
  if (real_part(subject.actual.dtype) == DType::float64 && measures.actual_nonfinite == 0 &&
      autopsy.nonfinite == autopsy.wrong && !has_nonfinite_input(subject.evidence) &&
      !subject.evidence.inputs.empty()) {
    return "The inputs are finite, and only the reference is not: see whether it overflows on the way";
  }
  if (autopsy.how == kWrongSign && subject.evidence.outputs.size() > 1 && subject.actual.shape.size() > 1) {
    return "If these are eigenvectors or singular vectors, their signs are free: give them the golden's "
           "signs in a plugin's `pre_compare`";
  }
  for (const Declaration& declaration : candidates(subject, measures, autopsy, exact)) {
    Contract contract = parse_contract(declaration.words);
    contract.merge(subject.evidence.contract);
    const Allowance allowed = allowance(subject, contract, exact);
    if (!subject.pairs().all_within(Excuses(subject, contract).added_to(allowed))) continue;
    const auto zero_would_do = [&](const Pair& pair) { return allowed(pair) >= pair.magnitude; };
    if (!contract.accumulator || !subject.pairs().all(zero_would_do)) return sentence(declaration);
    return fmt::format(
        "It could come from {}, or from any fault: with `{}` in the contract, even an all-zero output would "
        "pass",
        declaration.cause, declaration.words);
  }
  return "";
}

void note_bias(const Subject& subject, Ruling& ruling) {
  std::string words = find_bias(subject, ruling.measures);
  if (words.empty()) return;
  if (size_of(real_part(subject.actual.dtype)) >= 4) return ruling.warnings.push_back(std::move(words));
  ruling.pass = false;
  ruling.kind = FindingKind::bias;
  ruling.reason = std::move(words);
}

}  // namespace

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
    ruling.pass = settle(subject, Excuses(subject, contract), ruling);
  }

  if (!integral) ruling.numbers = {{"max_ulps", measures.max_ulps}};
  ruling.precision = percent_text(1);
  if (!ruling.pass) {
    require_every_element(subject, ruling);
    ruling.advice = [subject, measures, exact](const Autopsy& autopsy) {
      return advise(subject, measures, autopsy, exact);
    };
    if (exact && !integral && measures.nonfinite_mismatches == 0 && measures.max_ulps < 1) {
      ruling.reason = wrong_rounding(subject, 2);
      if (!ruling.reason.empty()) ruling.kind = FindingKind::bias;
    }
  } else if (!exact) {
    note_bias(subject, ruling);
  }
  if (measures.wrong_zero_signs > 0 && !integral && !contract.any_zero_sign) {
    ruling.warnings.push_back(
        fmt::format("{} of its zeros have the wrong sign; if that is by design, add `any_zero_sign` to the "
                    "case's contract",
                    measures.wrong_zero_signs));
  }
  return ruling;
}

}  // namespace opvet
