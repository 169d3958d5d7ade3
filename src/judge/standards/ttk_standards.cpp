#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "judge/standard.h"

namespace opvet {
namespace {

struct Defaults {
  DType dtype;
  MixedTolerance mixed;
  double threshold;  // Of stat_rel_err.
  double close;      // isclose's rtol and ptol.
};

// The first row serves every dtype that has none.
constexpr Defaults kDefaults[] = {
    {DType::float32, {0x1p-10, 0x1p-16, 0.01}, 0x1p-13, 0.0001},
    {DType::float16, {0x1p-9, 0x1p-9, 0.1}, 0x1p-10, 0.001},
    {DType::complex32, {0x1p-9, 0x1p-9, 0.1}, 0x1p-10, 0.001},
    {DType::bfloat16, {0x1p-6, 0x1p-6, 1}, 0x1p-7, 0.001},
    {DType::float8_e4m3fn, {0x1p-2, 0x1p-4, 1}, 0x1p-3, 0.25},
    {DType::float8_e5m2, {0x1p-1, 0x1p-3, 0.1}, 0x1p-2, 0.5},
};

const Defaults& defaults(DType dtype) {
  const auto* found = std::find_if(std::begin(kDefaults), std::end(kDefaults),
                                   [&](const Defaults& row) { return row.dtype == dtype; });
  return found == std::end(kDefaults) ? kDefaults[0] : *found;
}

double matching_share(std::int64_t bad, std::int64_t elements) {
  return static_cast<double>(elements - bad) / static_cast<double>(elements);
}

// Passes when the share of bad elements is at most ptol.
void allow_bad_share(std::int64_t bad, double ptol, Ruling& ruling) {
  const double share = matching_share(bad, ruling.measures.elements);
  ruling.pass = 1 - share <= ptol;
  ruling.precision = percent_text(share);
  ruling.numbers.insert(ruling.numbers.end(), {{"ptol", ptol}, {"precision", share * 100}});
  ruling.reason += fmt::format("a share of {:.3g} is bad, and ptol is {}", 1 - share, ptol);
}

bool comparable_bytes(DType actual, DType expected) {
  if (actual == expected) return true;
  if (is_integral(actual) && is_integral(expected)) {
    const auto clash = [](DType one, DType other) {
      return one == DType::uint64 && info(other).kind == NumberKind::signed_integer;
    };
    return !clash(actual, expected) && !clash(expected, actual);
  }
  // A promoted golden is rounded back.
  return info(actual).kind == info(expected).kind && size_of(expected) > size_of(actual);
}

}  // namespace

MixedTolerance mixed_tolerance(DType dtype) { return defaults(dtype).mixed; }

Ruling apply_mix_tolerance(const Subject& subject) {
  if (subject.output.tolerance.standard.starts_with("mix") && subject.stated("threshold")) {
    throw Error("mix_tolerance takes no threshold; state rtol and atol, or use stat_rel_err");
  }
  const MixedTolerance usual = mixed_tolerance(subject.actual.dtype);
  const double rtol = subject.stated("rtol").value_or(usual.rtol);
  const double atol = subject.stated("atol").value_or(usual.atol);
  const double required = subject.stated("required_matched_ratio").value_or(0.99);
  Ruling ruling;
  const Measures& measures = ruling.measures =
      subject.measure({.atol = atol, .rtol = rtol, .detailed = true});
  const double largest = measures.nonfinite_mismatches > 0 ? INFINITY : measures.max_abs_error;
  const double limit =
      subject.stated("max_abs_error_limit")
          .value_or(
              std::max(usual.floor, 32 * Grid(subject.actual.dtype).ulp(measures.expected_at_max_error)));
  ruling.allowed = [=](const Pair& pair) {
    return pair.finite() ? std::min(limit, atol + rtol * pair.magnitude) : 0.0;
  };
  const double share = matching_share(
      largest <= limit ? measures.outside : subject.pairs().count_beyond(ruling.allowed), measures.elements);
  ruling.pass = share >= required && largest <= limit;
  ruling.precision = percent_text(share);
  ruling.numbers = {{"rtol", rtol},
                    {"atol", atol},
                    {"matched_ratio", share},
                    {"required_matched_ratio", required},
                    {"max_abs_error", largest},
                    {"max_abs_error_limit", limit}};
  ruling.reason = share < required
                      ? fmt::format("a share of {:.4g} matches, and {} must", share, required)
                      : fmt::format("the largest error is {:.3g}, and the limit {:.3g}", largest, limit);
  return ruling;
}

Ruling apply_stat_rel_err(const Subject& subject) {
  constexpr double kFloor = 1e-7;
  const double stated = subject.stated("threshold").value_or(0);
  const double threshold = stated > 0 ? stated : defaults(subject.actual.dtype).threshold;
  Ruling ruling;
  const Measures& measures = ruling.measures = subject.measure({.relative_floor = kFloor, .detailed = true});
  const double mean =
      measures.sum_rel_error / static_cast<double>(std::max<std::int64_t>(measures.finite_pairs, 1));
  ruling.pass =
      measures.nonfinite_mismatches == 0 && mean < threshold && measures.max_rel_error < 10 * threshold;
  ruling.precision = ruling.pass ? "PASS" : "FAIL";
  ruling.numbers = {{"mere", mean}, {"mare", measures.max_rel_error}, {"threshold", threshold}};
  const double each = mean < threshold ? 10 * threshold : threshold;
  ruling.allowed = linear_allowance(each * kFloor, each);
  ruling.reason =
      fmt::format("relative errors average {:.3g} and reach {:.3g}; the limits are {:.3g} and {:.3g}", mean,
                  measures.max_rel_error, threshold, 10 * threshold);
  return ruling;
}

Ruling apply_isclose(const Subject& subject) {
  const double usual = defaults(subject.actual.dtype).close;
  const double rtol = subject.stated("rtol", /*cell=*/true).value_or(usual);
  const double atol = subject.stated("atol", /*cell=*/true).value_or(1e-8);
  Ruling ruling;
  ruling.measures = subject.measure({.atol = atol, .rtol = rtol});
  ruling.allowed = linear_allowance(atol, rtol);
  ruling.numbers = {{"rtol", rtol}, {"atol", atol}};
  ruling.reason = fmt::format("with rtol {} and atol {}, ", rtol, atol);
  // Whoever states a tolerance means it for every element, unless they state a share too.
  const bool usual_share = subject.settings.ttk_rules || subject.output.tolerance.parameters.empty();
  allow_bad_share(ruling.measures.outside + ruling.measures.nonfinite_mismatches,
                  subject.stated("ptol", /*cell=*/true).value_or(usual_share ? usual : 0), ruling);
  return ruling;
}

Ruling apply_binary_equal(const Subject& subject) {
  const DType dtype = subject.actual.dtype;
  Ruling ruling;
  if (subject.settings.ttk_rules && !comparable_bytes(dtype, subject.output.expected.dtype)) {
    ruling.pass = false;
    ruling.precision = "0%";
    ruling.kind = FindingKind::dtype;
    ruling.reason =
        fmt::format("it is {}, and the golden {}", name(dtype), name(subject.output.expected.dtype));
    return ruling;
  }
  const Measures& measures = ruling.measures = subject.measure({.in_ulps = true});
  const bool signed_zeros = !is_integral(dtype) && !subject.evidence.contract.any_zero_sign;
  ruling.allowed = [=](const Pair& pair) -> double {
    const auto flipped = [](double actual, double expected) {
      return actual == 0 && std::signbit(actual) != std::signbit(expected);
    };
    const bool flips = flipped(pair.actual, pair.expected) || flipped(pair.actual_imag, pair.expected_imag);
    return rounds_to_actual(pair, dtype) && !(signed_zeros && flips) ? INFINITY : -1;
  };
  if (measures.inexact + measures.nonfinite_mismatches + measures.wrong_zero_signs > 0 || is_complex(dtype)) {
    require_every_element(subject, ruling);
  }
  if (ruling.pass) ruling.precision = "100%";
  return ruling;
}

Ruling apply_cosine(const Subject& subject) {
  const double rtol = subject.stated("rtol", /*cell=*/true).value_or(0.01);
  Ruling ruling;
  const Measures& measures = ruling.measures = subject.measure({});
  const double cosine = measures.finite_pairs < measures.elements
                            ? NAN
                            : measures.dot / (std::sqrt(measures.sum_squared_actual) *
                                              std::sqrt(measures.sum_squared_expected));
  ruling.pass = 1 - cosine <= rtol;
  ruling.precision = percent_text(cosine);
  ruling.numbers = {{"rtol", rtol}, {"precision", cosine * 100}};
  ruling.reason = std::isnan(cosine)
                      ? "NaN, infinity or an all-zero side leaves no cosine"
                      : fmt::format("the cosine is {:.6g}, and must be {:.6g} or more", cosine, 1 - rtol);
  // The error that, at every element, would just fail.
  ruling.allowed = linear_allowance(0, std::sqrt(2 * rtol));
  return ruling;
}

Ruling apply_requant(const Subject& subject) {
  const DType dtype = subject.actual.dtype;
  const bool by_bytes =
      dtype == DType::float8_e5m2 || dtype == DType::float8_e4m3fn || dtype == DType::hifloat8;
  Ruling ruling;
  ruling.measures = subject.measure({});
  ruling.allowed = [=](const Pair& pair) -> double {
    if (!by_bytes) return std::isnan(pair.actual) || std::isnan(pair.expected) ? INFINITY : 1;
    const double values[] = {pair.actual, pair.expected};
    std::int8_t bytes[2];
    encode(dtype, values, bytes, 2);
    return (std::isnan(pair.actual) && pair.error == 0) || std::abs(bytes[0] - bytes[1]) <= 1 ? INFINITY : -1;
  };
  allow_bad_share(subject.pairs().count_beyond(ruling.allowed),
                  subject.stated("ptol", /*cell=*/true).value_or(by_bytes ? 0.001 : 0), ruling);
  return ruling;
}

Ruling apply_quant(const Subject& subject) {
  const DType dtype = subject.actual.dtype;
  if (dtype != DType::int4 && dtype != DType::int8 && dtype != DType::uint8) {
    throw Error("the standard quant is for int4, int8 and uint8 outputs, not {}", name(dtype));
  }
  Ruling ruling;
  ruling.measures = subject.measure({.atol = 1});
  ruling.allowed = linear_allowance(1, 0);
  allow_bad_share(ruling.measures.outside + ruling.measures.nonfinite_mismatches,
                  subject.stated("ptol", /*cell=*/true).value_or(0), ruling);
  return ruling;
}

}  // namespace opvet
