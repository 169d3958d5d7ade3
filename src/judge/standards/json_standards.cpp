// The standards of the two JSON case formats: the white-box suites' and ATK's.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "judge/standard.h"

namespace opvet {
namespace {

// ATK's ratios and thresholds are known only for these.
bool is_common_float(DType dtype) {
  return dtype == DType::float16 || dtype == DType::bfloat16 || dtype == DType::float32;
}

Ruling left_to_auto(const Subject& subject) {
  Ruling ruling = apply_auto(subject);
  ruling.decided_by = "auto";
  return ruling;
}

// `sure` is a tolerance that is nowhere looser than `allowed`, with which the fused pass can settle the
// matter.
Ruling every_element(const Subject& subject, const MeasureOptions& sure, Allowance allowed) {
  Ruling ruling;
  ruling.measures = subject.measure(sure);
  ruling.allowed = std::move(allowed);
  ruling.precision = percent_text(1);
  if (ruling.measures.outside + ruling.measures.nonfinite_mismatches > 0)
    require_every_element(subject, ruling);
  return ruling;
}

}  // namespace

Ruling apply_equal(const Subject& subject) {
  return every_element(subject, {.atol = 0}, [dtype = subject.actual.dtype](const Pair& pair) -> double {
    return rounds_to_actual(pair, dtype) ? INFINITY : 0;
  });
}

Ruling apply_whitebox(const Subject& subject) {
  const DType dtype = subject.actual.dtype;
  if (!is_common_float(dtype) && dtype != DType::float64) return apply_equal(subject);
  const double tolerance = dtype == DType::float64 ? 1e-6 : dtype == DType::float32 ? 1e-4 : 1e-3;
  // The suites' reference returns the output's dtype, and the figures are under one bfloat16 ULP. So a
  // promoted reference is rounded first.
  Ruling ruling = every_element(subject, {.atol = 0}, [=](const Pair& pair) -> double {
    if (!pair.finite()) return 0;
    const double rounded = round_to(dtype, pair.expected);
    const double allowed = tolerance + tolerance * std::abs(rounded);
    if (!std::isfinite(rounded)) return 0;
    return std::abs(pair.actual - rounded) <= allowed ? std::max(allowed, pair.error)
                                                      : std::min(allowed, std::nextafter(pair.error, 0));
  });
  ruling.numbers = {{"rtol", tolerance}, {"atol", tolerance}};
  return ruling;
}

Ruling apply_single_bm(const Subject& subject) {
  const DType dtype = subject.actual.dtype;
  if (dtype == DType::int8) return every_element(subject, {.atol = 1}, linear_allowance(1, 0));
  if (!is_common_float(dtype)) return left_to_auto(subject);
  const double tight = dtype == DType::float32 ? 0x1p-11 : dtype == DType::float16 ? 0x1p-8 : 0x1p-7;
  const double threshold = subject.output.tolerance.level == "high_performance" ? 2 * tight : tight;
  Ruling ruling = every_element(
      subject, {.atol = threshold / 2, .rtol = threshold / 2},
      [=](const Pair& pair) { return pair.finite() ? threshold * std::max(1.0, pair.magnitude) : 0.0; });
  ruling.numbers = {{"threshold", threshold}};
  return ruling;
}

Ruling apply_double_benchmark(const Subject& subject) {
  if (!is_common_float(subject.actual.dtype) || !subject.output.third_party.present())
    return left_to_auto(subject);
  return compare_with_rival(
      subject, {subject.stated("max_re_ratio").value_or(10), subject.stated("avg_re_ratio").value_or(2),
                subject.stated("root_mean_squared_ratio").value_or(2)});
}

Ruling apply_mixed_tolerance_bm(const Subject& subject) {
  const DType dtype = subject.actual.dtype;
  if (!is_common_float(dtype)) return left_to_auto(subject);
  const char* prefix = dtype == DType::float32 ? "fp32" : dtype == DType::float16 ? "fp16" : "bf16";
  const auto option = [&](const char* parameter, double usual) {
    return subject.stated(fmt::format("{}_{}", prefix, parameter)).value_or(usual);
  };
  const MixedTolerance usual = mixed_tolerance(dtype);
  const double rtol = option("rtol", usual.rtol);
  const double atol = option("atol", usual.atol);
  const double required = option("required_matched_ratio", 0.99);
  const double cap = option("max_abs_error_limit", usual.floor);
  const double ulps = option("max_ulp_multiple", 32);
  const Allowance capped = [=, grid = Grid(dtype)](const Pair& pair) {
    return pair.finite() ? std::max(cap, ulps * grid.ulp(pair.magnitude)) : 0.0;
  };
  Ruling ruling;
  const Measures& measures = ruling.measures = subject.measure({.atol = atol, .rtol = rtol});
  const double share = 1 - static_cast<double>(measures.outside + measures.nonfinite_mismatches) /
                               static_cast<double>(measures.elements);
  const bool under_cap = measures.nonfinite_mismatches == 0 &&
                         (measures.max_abs_error <= cap || subject.pairs().all_within(capped));
  ruling.pass = under_cap && share >= required;
  ruling.allowed = share >= required ? capped : linear_allowance(atol, rtol);
  ruling.precision = percent_text(share);
  ruling.numbers = {
      {"rtol", rtol}, {"atol", atol}, {"matched_ratio", share}, {"required_matched_ratio", required}};
  if (share < required)
    ruling.reason = fmt::format("a share of {:.4g} matches, and {} must", share, required);
  return ruling;
}

}  // namespace opvet
