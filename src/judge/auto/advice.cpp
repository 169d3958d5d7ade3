#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "judge/auto/automatic.h"
#include "judge/auto/budget.h"
#include "judge/auto/excuses.h"
#include "judge/auto/lean.h"
#include "judge/auto/noise.h"
#include "judge/choices/choices.h"

namespace opvet {
namespace {

struct Declaration {
  std::string words;
  std::string cause;
};

Declaration intermediates_in(DType kept) {
  return {fmt::format("intermediates={}", name(kept)),
          fmt::format("rounding values to {} on the way", name(kept))};
}

// The declarations that might explain a failure, the least sweeping first.
std::vector<Declaration> candidates(const Subject& subject, const Measures& measures,
                                    const Diagnosis& diagnosis, bool exact) {
  const DType dtype = real_part(subject.actual.dtype);
  std::vector<Declaration> found = {{"flushes_subnormals", "flushing subnormal numbers to zero"}};
  // An error of a few roundings has another cause, though that word would excuse it.
  if ((diagnosis.nonfinite > 0 || measures.max_rel_error > 0x1p-4) && has_nonfinite_input(subject.evidence))
    found.push_back({"finite_only", "not handling NaN or infinite inputs"});
  if (is_integral(dtype) && size_of(dtype) == 1 && dtype != DType::boolean && measures.max_abs_error == 1 &&
      20 * diagnosis.wrong <= measures.elements && !diagnosis.places.found()) {
    found.push_back({"ulps=1", "quantising values that lie near a step"});
  }
  const std::optional<DType> sixteen = sixteen_bit_input(subject.evidence);
  if (is_integral(dtype) && sixteen) found.insert(found.begin(), intermediates_in(*sixteen));
  const Symptom::Kind symptom = diagnosis.symptom.kind;
  // A loss of precision has no place of its own, and makes no NaN.
  if (exact || diagnosis.nonfinite > 0 || diagnosis.places.found() || symptom == Symptom::Kind::zero)
    return found;
  const Declaration approximation = {fmt::format("ulps={}", std::ceil(measures.max_ulps * 1.25)),
                                     "an approximation"};
  const bool narrow = size_of(dtype) < 4;
  const bool sums = terms_of(subject) >= 8;
  if (!narrow && !sums && measures.max_ulps <= 1000) found.push_back(approximation);
  std::vector<DType> lower = {DType::float16, DType::bfloat16};
  if (dtype == DType::float64) lower = {DType::float32};
  if (size_of(dtype) == 2) lower = {dtype};
  if (size_of(dtype) == 4 && sixteen) lower = {*sixteen};
  // Rounding to a narrower type than the output's would have shown on ordinary values too.
  if (!narrow && subject.evidence.passed_plain_run) lower.clear();
  // Rounding to nearest errs both ways, though a narrow sum can stall on one side.
  if (symptom == Symptom::Kind::factor || symptom == Symptom::Kind::offset) return found;
  if (!diagnosis.symptom.one_sided())
    std::ranges::transform(lower, std::back_inserter(found), intermediates_in);
  for (const DType kept : sums ? lower : std::vector<DType>{}) {
    found.push_back({fmt::format("accumulator={}", name(kept)),
                     fmt::format("a {}-bit accumulator ({})", 8 * size_of(kept), name(kept))});
  }
  if (narrow && !sums && measures.max_ulps <= 16) found.push_back(approximation);
  return found;
}

// A narrow type or an approximation errs nearly everywhere. A few stray elements come from something else.
bool errs_throughout(const Subject& subject, const Contract& contract) {
  const Allowance allowed = error_budget(subject, contract);
  // Long sums and float32 formulas stay far inside their bounds.
  const double margin = contract.accumulator || contract.intermediates == DType::float32 ? 256 : 64;
  std::int64_t counted = 0;
  std::int64_t erring = 0;
  subject.pairs().each(
      [&](const Pair& pair) {
        if (!pair.finite() || pair.magnitude == 0) return;
        ++counted;
        erring += margin * pair.error >= allowed(pair) ? 1 : 0;
      },
      kChunk);
  return 8 * erring >= counted;
}

bool fits(const Subject& subject, const Declaration& declaration, bool exact) {
  Contract contract = parse_contract(declaration.words);
  const bool widens = !exact && (contract.intermediates || contract.accumulator || contract.ulps);
  const bool narrows = !exact && !contract.ulps && widens;
  // Only `intermediates` moves a step, and looking for those is costly.
  const bool at_steps = contract.intermediates && gives_whole_numbers(subject);
  contract.merge(subject.evidence.contract);
  if (widens && !at_steps && !errs_throughout(subject, contract)) return false;
  const Allowance allowed = auto_allowance(subject, contract, exact);
  return subject.pairs().all_within(at_steps ? with_steps(subject, contract, allowed) : allowed) &&
         (!narrows || find_gain(subject, contract).empty());
}

// Whether the errors are those of a plain running sum of these inputs, too large for any allowance.
bool running_sum_loses_as_much(const Subject& subject, const Measures& measures, DType accumulator) {
  const double drift = subject.noise.habits(subject.index, terms_of(subject), accumulator).drift *
                       Grid(accumulator).roundoff();
  return measures.nonfinite_mismatches == 0 && measures.sum_squared_actual > 0 &&
         measures.max_rel_error > drift / 2 && measures.max_rel_error < drift * 1.25;
}

bool widens_allowance(const std::string& words) {
  const Contract contract = parse_contract(words);
  return contract.intermediates || contract.accumulator || contract.ulps;
}

Advice advice_to_declare(const Declaration& declaration) {
  return {fmt::format(
              "It would be explained by {}; if that is by design, add `{}` to the case's contract{}",
              declaration.cause, declaration.words,
              widens_allowance(declaration.words)
                  ? ". Read the kernel first: a small slip in its logic looks the same, and might then pass"
                  : ""),
          declaration.words};
}

}  // namespace

Advice tie_advice() { return advice_to_declare({"any_tie_order", "another choice among equal values"}); }

void withdraw_lone_advice(const Evidence& evidence, Verdict& verdict) {
  const auto is_single = [&](const Finding& finding) {
    return finding.output && evidence.outputs[*finding.output].actual.elements() == 1;
  };
  const auto is_unexplained = [&](const Finding& finding) {
    return finding.kind == FindingKind::value && finding.declaration.empty() && !is_single(finding);
  };
  if (std::ranges::none_of(verdict.findings, is_unexplained)) return;
  for (auto& [place, advice] : verdict.advice) {
    Finding& finding = verdict.findings[place];
    if (!is_single(finding) || !widens_allowance(finding.declaration)) continue;
    advice.clear();
    finding.declaration.clear();
  }
}

Advice advise(const Subject& subject, const Measures& measures, const Diagnosis& diagnosis, bool exact) {
  if (is_integral(subject.actual.dtype) && differs_only_in_ties(subject)) return tie_advice();
  // In float64 the reference has no more range than the kernel.
  if (real_part(subject.actual.dtype) == DType::float64 && measures.actual_nonfinite == 0 &&
      diagnosis.nonfinite == diagnosis.wrong && !has_nonfinite_input(subject.evidence) &&
      !subject.evidence.inputs.empty()) {
    return {"The inputs are finite, and only the reference is not: see whether it overflows on the way"};
  }
  if (diagnosis.symptom.kind == Symptom::Kind::negated && subject.evidence.outputs.size() > 1 &&
      subject.actual.shape.size() > 1) {
    return {
        "If these are eigenvectors or singular vectors, their signs are free: give them the golden's "
        "signs in a plugin's `pre_compare`"};
  }
  for (const Declaration& declaration : candidates(subject, measures, diagnosis, exact)) {
    if (fits(subject, declaration, exact)) return advice_to_declare(declaration);
  }
  if (exact || terms_of(subject) < 8) return {};
  const DType dtype = real_part(subject.actual.dtype);
  for (const DType accumulator : {accumulator_of(dtype, subject.evidence.contract), dtype}) {
    if (!running_sum_loses_as_much(subject, measures, accumulator)) continue;
    return {
        fmt::format("A running {} sum of these values loses as much. No declaration accepts that, since "
                    "lost terms look the same: sum in blocks, or in a wider type",
                    name(accumulator))};
  }
  return {};
}

}  // namespace opvet
