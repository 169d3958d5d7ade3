#include "judge/measure/distance.h"

#include <array>
#include <cmath>

#include "judge/auto/lean.h"

namespace opvet {
namespace {

constexpr std::int64_t kChunk = 512;
constexpr std::int64_t kSampled = 1024;
constexpr std::int64_t kAlwaysSurveyed = 1 << 16;
constexpr std::int64_t kStretches = 48;
// Rounding errors of normally distributed values peak at about ten times their root mean square.
constexpr double kOutlier = 14;

// Calls visit(flat, actual, expected) for each element from `begin` to `end`.
template <class Visitor>
void for_each_pair(const Tensor& actual, const Tensor& expected, std::int64_t begin, std::int64_t end,
                   const Visitor& visit) {
  std::array<double, kChunk> ours;
  std::array<double, kChunk> theirs;
  for (std::int64_t first = begin; first < end; first += kChunk) {
    const std::int64_t count = std::min(kChunk, end - first);
    read_values(actual, first, count, ours.data());
    read_values(expected, first, count, theirs.data());
    for (std::int64_t index = 0; index < count; ++index) visit(first + index, ours[index], theirs[index]);
  }
}

// No difference counts as more than everything, so that zeros in the bench give finite figures.
double relative(double difference, double size) {
  return difference == 0 ? 0 : difference / std::max(size, difference / 1e6);
}

// A mask that is a dtype's lowest number stands for any other. One such as -1e9 differs only by rounding.
bool are_masks(double actual, double expected) {
  const auto is_lowest = [](double mask) { return mask <= -1e30 || mask >= -66000; };
  return is_mask(actual) && is_mask(expected) &&
         (is_lowest(actual) || is_lowest(expected) || std::abs(actual - expected) <= -expected / 64);
}

bool alike(double actual, double expected, bool masks) {
  return same_value(actual, expected) || (masks && are_masks(actual, expected));
}

bool comparable(double actual, double expected, bool masks) {
  return std::isfinite(actual - expected) && !(masks && are_masks(actual, expected));
}

void set_norms(Distance& distance, double squared_error, double squared_expected, std::int64_t count) {
  distance.absolute = std::sqrt(squared_error);
  distance.overall = relative(distance.absolute, std::sqrt(squared_expected));
  distance.scale = std::sqrt(squared_expected / static_cast<double>(std::max<std::int64_t>(count, 1)));
}

void measure_without_masks(const Tensor& actual, const Tensor& expected, Distance& distance) {
  double squared_error = 0;
  double squared_expected = 0;
  std::int64_t count = 0;
  distance.nonfinite = 0;
  for_each_pair(actual, expected, 0, actual.elements(),
                [&](std::int64_t /*flat*/, double left, double right) {
                  if (comparable(left, right, true)) {
                    squared_error += (left - right) * (left - right);
                    squared_expected += right * right;
                    ++count;
                  } else if (!alike(left, right, true)) {
                    ++distance.nonfinite;
                  }
                });
  set_norms(distance, squared_error, squared_expected, count);
}

void measure_sample(const RealView& actual, const RealView& expected, bool masks, Distance& distance) {
  constexpr double kMildestMask = -5000;          // Some models mask with -10000.
  std::vector<std::pair<double, double>> sample;  // The error, and the bench's value.
  const std::vector<std::int64_t> positions = sample_positions(actual.size(), kSampled);
  sample.reserve(positions.size());
  double total = 0;
  for (const std::int64_t flat : positions) {
    const double left = actual[flat];
    const double right = expected[flat];
    if (!comparable(left, right, masks) || (masks && right < kMildestMask)) continue;
    sample.emplace_back(left - right, right);
    total += std::abs(right);
  }
  if (total == 0) return;
  const auto is_zero = [](const auto& element) { return element.second == 0; };
  distance.gated = 10 * std::count_if(sample.begin(), sample.end(), is_zero) > std::ssize(sample);
  const double usual = total / static_cast<double>(sample.size());
  GainFit fit;
  for (const auto& [error, value] : sample) {
    const double weight = 1 / (std::abs(value) + usual);
    fit.add(error * weight, value * weight);
  }
  distance.typical = relative(fit.relative_error(), 1);
  distance.gain = fit.gain();
  // A sample of a sparse tensor can miss all that matters in it.
  if (usual < distance.scale / 1000) distance.typical = distance.gain = 0;
}

// False when no element of a whole chunk is further off than `ratio`. The compiler vectorises this loop.
bool may_exceed(const float* actual, const float* expected, double ratio, double scale) {
  const auto factor = static_cast<float>(0.999 * ratio);
  const auto floor = static_cast<float>(0.999 * ratio * scale);
  if (!std::isnormal(factor) || !std::isnormal(floor)) return true;
  int beyond = 0;
  for (std::int64_t index = 0; index < kChunk; ++index)
    beyond |= std::abs(actual[index] - expected[index]) >= factor * std::abs(expected[index]) + floor ? 1 : 0;
  return beyond != 0;
}

struct Worst {
  std::int64_t flat;
  double ratio = 0;  // Of its error to its own size plus the scale.
};

Worst worst_between(const Tensor& actual, const Tensor& expected, std::int64_t begin, std::int64_t end,
                    double scale, bool masks) {
  const bool floats = actual.dtype == DType::float32 && expected.dtype == DType::float32 &&
                      actual.contiguous() && expected.contiguous();
  Worst worst{begin};
  for (std::int64_t first = begin; first < end; first += kChunk) {
    if (floats && first + kChunk <= end &&
        !may_exceed(actual.as<float>() + first, expected.as<float>() + first, worst.ratio, scale))
      continue;
    for_each_pair(actual, expected, first, std::min(first + kChunk, end),
                  [&](std::int64_t flat, double left, double right) {
                    const double error = std::abs(left - right);
                    if (error > worst.ratio * (std::abs(right) + scale) && comparable(left, right, masks))
                      worst = {flat, error / (std::abs(right) + scale)};
                  });
  }
  return worst;
}

}  // namespace

bool may_have_outliers(const Measures& measures) {
  const double squared_peak = measures.max_abs_error * measures.max_abs_error;
  return measures.elements <= kAlwaysSurveyed || squared_peak * static_cast<double>(measures.elements) >
                                                     kOutlier * kOutlier * measures.sum_squared_error;
}

Distance distance_between(const Tensor& actual, const Tensor& expected, const Measures& measures,
                          bool masks) {
  Distance distance{.nonfinite = measures.nonfinite_mismatches};
  set_norms(distance, measures.sum_squared_error, measures.sum_squared_expected, measures.finite_pairs);
  if (is_complex(actual.dtype) || is_complex(expected.dtype)) return distance;
  const bool may_hold_masks = masks && is_floating(expected.dtype) &&
                              (measures.max_abs_expected >= 65000 || measures.nonfinite_mismatches > 0);
  if (may_hold_masks) measure_without_masks(actual, expected, distance);
  if (distance.absolute == 0) return distance;
  measure_sample(RealView(actual), RealView(expected), masks, distance);
  if (!may_have_outliers(measures) && !may_hold_masks) {
    distance.spike = relative(measures.max_abs_error, 2 * distance.scale);
    return distance;
  }
  const double scale = std::max(distance.scale, distance.absolute / 1e6);
  distance.spike = worst_between(actual, expected, 0, actual.elements(), scale, masks).ratio;
  return distance;
}

std::vector<std::int64_t> worst_elements(const Tensor& actual, const Tensor& expected, double scale) {
  const std::int64_t length = actual.elements() / kStretches + 1;
  std::vector<std::int64_t> found;
  for (std::int64_t begin = 0; begin < actual.elements(); begin += length)
    found.push_back(
        worst_between(actual, expected, begin, std::min(begin + length, actual.elements()), scale, true)
            .flat);
  return found;
}

Distance distance_between(const Summary& actual, const Summary& expected, std::int64_t elements, bool masks) {
  Distance distance;
  const bool masked = masks && are_masks(actual.min.value_or(0), expected.min.value_or(0));
  const auto apart = [&](std::optional<double> Summary::* which) {
    const std::optional<double> left = actual.*which;
    const std::optional<double> right = expected.*which;
    const bool usable =
        left && right && (!masked || which == &Summary::max) && comparable(*left, *right, masks);
    return usable ? std::abs(*left - *right) : 0;
  };
  // A sum or a norm can overflow in 16 bits where no element does.
  for (const auto which : {&Summary::max, &Summary::min}) {
    const double left = (actual.*which).value_or(0);
    const double right = (expected.*which).value_or(0);
    if (!alike(left, right, masks) && !(std::isfinite(left) && std::isfinite(right))) distance.nonfinite = 1;
  }
  const double root = std::sqrt(static_cast<double>(std::max<std::int64_t>(elements, 1)));
  const double largest =
      std::max(std::abs(expected.max.value_or(0)), masked ? 0 : std::abs(expected.min.value_or(0)));
  const double norm = expected.norm && !masked ? std::abs(*expected.norm) : largest * root;
  if (!std::isfinite(norm)) return distance;
  const double extreme = std::max(apart(&Summary::max), apart(&Summary::min));
  distance.scale = norm / root;
  distance.overall = std::max({relative(apart(&Summary::norm), norm),
                               relative(apart(&Summary::mean), distance.scale), relative(extreme, largest)});
  distance.absolute = std::max(distance.overall * norm, extreme);
  return distance;
}

}  // namespace opvet
