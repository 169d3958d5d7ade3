#include "targets/python/tasks/task_rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "tensor/convert.h"

namespace opvet::tasks {
namespace {

constexpr std::int64_t kRuleBlock = 2048;

// Calls `visit(one, other)` for each pair of elements, and for both parts of complex ones.
template <class Visit>
void each_pair(const Tensor& one, const Tensor& other, const Visit& visit) {
  std::vector<double> ones(2 * kRuleBlock);
  std::vector<double> others(2 * kRuleBlock);
  std::vector<double> raw(2 * kRuleBlock);
  const std::int64_t parts = is_complex(one.dtype) ? 2 : 1;
  for (std::int64_t first = 0, total = one.elements(); first < total; first += kRuleBlock) {
    const std::int64_t count = std::min(kRuleBlock, total - first);
    gather(one, first, count, raw.data());
    decode(real_part(one.dtype), raw.data(), ones.data(), count * parts);
    gather(other, first, count, raw.data());
    decode(real_part(other.dtype), raw.data(), others.data(), count * parts);
    for (std::int64_t i = 0; i < count * parts; ++i) visit(ones[i], others[i]);
  }
}

struct Limits {
  double relative;
  double small;  // Below this, an expected value is held to `small_error`.
  double small_error;
  double cancelled;
};

Limits limits_for(DType dtype) {
  if (dtype == DType::float16) return {0x1p-10, 0x1p-11, 0x1p-16, 0x1p-5};
  if (dtype == DType::bfloat16) return {0x1p-7, 0x1p-8, 0x1p-16, 0x1p-3};
  return {0x1p-13, 0x1p-14, 0x1p-30, 0x1p-8};
}

enum Zone : std::uint8_t { small_values, cancelled_values, other_values };

struct Errors {
  std::int64_t misplaced_nans = 0;
  double mean = 0;
  double largest = 0;
  std::array<std::int64_t, 3> bad{};  // By Zone.
};

Errors errors_of(const Tensor& values, const Tensor& rounded, const Limits& limits) {
  Errors errors;
  double counted = 0;
  const auto highest = static_cast<double>(info(real_part(rounded.dtype)).highest);
  each_pair(values, rounded, [&](double value, double expected) {
    errors.misplaced_nans += std::isnan(value) != std::isnan(expected) ? 1 : 0;
    if (std::isnan(value) || std::isnan(expected) || (std::isinf(value) && value == expected)) return;
    value = std::clamp(value, -highest, highest);
    expected = std::clamp(expected, -highest, highest);
    const double error = std::abs(value - expected);
    const double relative = error / (std::abs(expected) + 1e-7);
    ++counted;
    errors.mean += relative;
    errors.largest = std::max(errors.largest, relative);
    if (std::abs(expected) < limits.small) {
      errors.bad[small_values] += error > limits.small_error ? 1 : 0;
    } else if (relative > 10 * limits.relative) {
      const bool cancelled = std::max(std::abs(expected), std::abs(value)) < limits.cancelled;
      ++errors.bad[cancelled ? cancelled_values : other_values];
    }
  });
  errors.mean /= std::max(counted, 1.0);
  return errors;
}

std::string exact_objection(const Tensor& actual, const Tensor& rounded, double allowed) {
  if (first_difference(actual, rounded) < 0) return {};
  if (allowed == 0) return "it is not equal to the golden's";
  double largest = 0;
  each_pair(actual, rounded,
            [&](double one, double other) { largest = std::max(largest, std::abs(one - other)); });
  return largest <= allowed ? "" : fmt::format("an element is off by {}, over {}", largest, allowed);
}

}  // namespace

std::string kernelbench_objection(const Tensors& actual, const Tensors& native, DType dtype) {
  if (!std::ranges::equal(actual, native, {}, &Tensor::shape, &Tensor::shape))
    return "its shape is not the reference's";
  const double tolerance = size_of(dtype) == 2 ? 1e-2 : 1e-4;
  std::int64_t far = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    if (actual[i].dtype != native[i].dtype || actual[i].present() != native[i].present())
      return "its dtype is not the reference's";
    if (!actual[i].present()) continue;
    each_pair(actual[i], native[i], [&](double value, double expected) {
      const double error = std::abs(value - expected);
      far +=
          value == expected || (std::isfinite(error) && error <= tolerance * (1 + std::abs(value))) ? 0 : 1;
    });
  }
  return far == 0 ? "" : fmt::format("{} elements are beyond allclose at {}", far, tolerance);
}

std::string cann_bench_objection(const Tensor& actual, const Tensor& exact,
                                 const std::function<Tensor()>& native, std::optional<double> threshold) {
  if (!actual.present()) return "it is missing";
  const Tensor rounded = cast(exact, actual.dtype);
  if (is_integral(actual.dtype) || threshold == 0.0)
    return exact_objection(actual, rounded, threshold.value_or(0));
  Limits limits = limits_for(actual.dtype);
  limits.relative = threshold.value_or(limits.relative);
  const Errors errors = errors_of(actual, rounded, limits);
  if (errors.misplaced_nans > 0) return fmt::format("{} elements are NaN on one side", errors.misplaced_nans);
  if (errors.mean < limits.relative && errors.largest < 10 * limits.relative) return {};

  const Tensor natives = native();
  const Errors allowed =
      natives.shape == actual.shape ? errors_of(cast(natives, actual.dtype), rounded, limits) : Errors();
  constexpr std::array kZoneNames = {"small", "cancelled", "ordinary"};
  for (const Zone zone : {other_values, cancelled_values, small_values}) {
    if (errors.bad[zone] <= 2 * std::max<std::int64_t>(allowed.bad[zone], zone == other_values ? 0 : 1))
      continue;
    return fmt::format("{} {} elements are bad, against {} of the golden in the case's dtypes",
                       errors.bad[zone], kZoneNames[zone], allowed.bad[zone]);
  }
  return {};
}

std::string index_objection(const Tensor& actual, const Tensor& exact, const Tensor& input,
                            std::int64_t axis) {
  const auto rank = std::ssize(input.shape);
  if (axis < 0) axis += rank;
  if (axis < 0 || axis >= rank || is_complex(actual.dtype))
    return exact_objection(actual, cast(exact, actual.dtype), 0);
  const std::int64_t length = input.shape[axis];
  const std::int64_t inner = element_count(Shape(input.shape.begin() + axis + 1, input.shape.end()));
  const std::int64_t own_length = std::ssize(actual.shape) == rank ? actual.shape[axis] : 1;
  std::int64_t flat = -1;
  std::int64_t wrong = 0;
  each_pair(actual, exact, [&](double index, double expected) {
    ++flat;
    if (index == expected) return;
    const auto value_at = [&](double along) -> std::optional<long double> {
      if (!(along >= 0 && along < static_cast<double>(length))) return std::nullopt;
      const std::int64_t line = flat / (inner * own_length) * length + static_cast<std::int64_t>(along);
      const std::int64_t place = line * inner + flat % inner;
      return place < input.elements() ? std::optional(load_element(input.dtype, input.at(place)))
                                      : std::nullopt;
    };
    const auto value = value_at(index);
    const auto wanted = value_at(expected);
    wrong += value && wanted && (*value == *wanted || (std::isnan(*value) && std::isnan(*wanted))) ? 0 : 1;
  });
  return wrong == 0 ? "" : fmt::format("{} indices lead to other values than the golden's", wrong);
}

std::string verdict_text(const std::string& objection) {
  return objection.empty() ? "pass" : "fail: " + objection;
}

}  // namespace opvet::tasks
