#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/text.h"
#include "judge/standard.h"
#include "tensor/convert.h"

namespace opvet {
namespace {

constexpr std::pair<std::string_view, RatioLimits> kLevels[] = {
    {"l0", {10, 2, 2}}, {"l1", {5, 1.5, 1.5}}, {"l2", {2, 1.2, 1.2}}};

// Expected values under `value` are judged by how many are off by more than `atol`.
struct Small {
  double value;
  double atol;
};

Small small_values(DType dtype) {
  switch (dtype) {
    case DType::float16: return {0x1p-11, 0x1p-16};
    case DType::bfloat16: return {0x1p-8, 0x1p-16};
    case DType::float32: return {0x1p-14, 0x1p-30};
    default: throw Error("cross_check is for float16, bfloat16 and float32 outputs, not {}", name(dtype));
  }
}

// The errors of one contender.
struct Errors {
  void add(const Pair& pair, const Small& small) {
    if (pair.magnitude < small.value) {
      small_misses += pair.error > small.atol ? 1 : 0;
      return;
    }
    const double relative = pair.error / (pair.magnitude + 1e-7);
    ++count;
    max_relative = std::max(max_relative, relative);
    sum_relative += relative;
    sum_squares += pair.error * pair.error;
    result_squares += pair.magnitude * pair.magnitude;
  }
  // Off by a quarter of the results' size, which no rounding explains.
  bool is_gross() const { return 16 * sum_squares > result_squares; }
  double mean_relative() const { return sum_relative / std::max(count, 1.0); }
  double root_mean_square() const { return std::sqrt(sum_squares / std::max(count, 1.0)); }

  double count = 0;
  double max_relative = 0;
  double sum_relative = 0;
  double sum_squares = 0;
  double result_squares = 0;
  double small_misses = 0;
};

// A widened golden stays finite where the output's own dtype must overflow.
bool agrees_with_either(const Pair& ours, const Pair& theirs, DType dtype) {
  return same_value(ours.actual, round_to(dtype, ours.expected)) || same_value(ours.actual, theirs.actual);
}

}  // namespace

Ruling compare_with_rival(const Subject& subject, const RatioLimits& limits) {
  Small small = small_values(subject.actual.dtype);
  small = {subject.stated("small_value").value_or(small.value),
           subject.stated("small_value_atol").value_or(small.atol)};
  const Tensor& third_party = subject.output.third_party;
  const std::int64_t total = subject.actual.elements();
  if (!third_party.present()) {
    throw Error(
        "cross_check needs a third party's result: declare third_party in the plugin, or give its files");
  }
  if (third_party.elements() != total) {
    throw Error("the third party's result has {} elements, and the output {}", third_party.elements(), total);
  }
  const PairReader their_pairs(third_party, subject.output.expected);
  Errors ours;
  Errors theirs;
  std::int64_t disagreements = 0;
  subject.pairs().all_beside(their_pairs, [&](const Pair& our, const Pair& their) {
    if (our.finite() && their.finite()) {
      ours.add(our, small);
      theirs.add(their, small);
    } else if (!agrees_with_either(our, their, subject.actual.dtype)) {
      ++disagreements;
    }
    return true;
  });

  Ruling ruling;
  ruling.measures = subject.measure({});
  const auto check = [&](const char* key, const char* what, double ratio, double limit) {
    ruling.numbers.insert(ruling.numbers.end(), {{key, ratio}, {fmt::format("{}_limit", key), limit}});
    if (ratio <= limit || !ruling.pass) return;
    ruling.pass = false;
    ruling.reason =
        fmt::format("its {} is {:.3g} times the third party's, and the limit is {}", what, ratio, limit);
  };
  const auto ratio = [&](double our, double their) {
    return our == their && (our == 0 || std::isinf(our)) ? 1 : our / std::max(their, small.value);
  };
  check("mare_ratio", "largest relative error", ratio(ours.max_relative, theirs.max_relative),
        limits.max_relative);
  check("mere_ratio", "mean relative error", ratio(ours.mean_relative(), theirs.mean_relative()),
        limits.mean_relative);
  check("rmse_ratio", "root mean square error", ratio(ours.root_mean_square(), theirs.root_mean_square()),
        limits.root_mean_square);
  check("small_value_ratio", "count of wrong small values",
        ours.small_misses / std::max(theirs.small_misses, 1.0), 2);
  if (disagreements > 0) {
    ruling.pass = false;
    ruling.reason = "NaN or infinity agrees with neither the golden nor the third party";
  }
  if (ruling.pass && ours.is_gross() && theirs.is_gross())
    throw Error(
        "the third party is as far from the golden as the operator, so one of the three computes something "
        "else");
  ruling.precision = ruling.pass ? "PASS" : "FAIL";
  const double relative = std::max(theirs.max_relative, small.value);
  ruling.allowed = [=](const Pair& pair) -> double {
    if (!pair.finite())
      return agrees_with_either(pair, their_pairs.at(pair.flat), subject.actual.dtype) ? INFINITY : 0;
    return pair.magnitude < small.value ? small.atol : relative * pair.magnitude;
  };
  return ruling;
}

Ruling apply_cross_check(const Subject& subject) {
  const std::string& stated = subject.output.tolerance.level;
  const std::string level = stated.empty() ? "l1" : to_lower(trim(stated));
  for (const auto& [known, limits] : kLevels) {
    if (known != level) continue;
    return compare_with_rival(subject, {subject.stated("mare_ratio").value_or(limits.max_relative),
                                        subject.stated("mere_ratio").value_or(limits.mean_relative),
                                        subject.stated("rmse_ratio").value_or(limits.root_mean_square)});
  }
  throw Error("cross_check's level must be L0, L1 or L2, not '{}'", stated);
}

}  // namespace opvet
