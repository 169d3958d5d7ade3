#include "judge/auto/pooling.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <span>

namespace opvet {
namespace {

constexpr double kLeastMask = 1000;
// Fewer values say little about the size of a row's terms.
constexpr std::ptrdiff_t kFewestForMedian = 8;

// Those that are neither zero nor a mask. A masked score differs from the mask by the score, so near counts.
std::vector<double> live_magnitudes(std::span<const double> row) {
  std::vector<double> live;
  std::vector<double> large;
  for (const double value : row) {
    if (value > 0) (value < kLeastMask ? live : large).push_back(value);
  }
  std::ranges::sort(large);
  const std::ptrdiff_t crowd = std::max<std::ptrdiff_t>(2, std::ssize(row) / 16);
  std::ranges::copy_if(large, std::back_inserter(live), [&](double value) {
    return std::ranges::upper_bound(large, value * 1.02) - std::ranges::lower_bound(large, value / 1.02) <
           crowd;
  });
  return live;
}

}  // namespace

double median(std::vector<double>& values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

std::vector<double> pool_by_median(const std::vector<double>& values, const Shape& shape,
                                   const std::vector<std::size_t>& axes) {
  std::vector<double> pooled(values.size(), INFINITY);
  const Shape strides = row_major_strides(shape);
  std::vector<double> line;
  for (const std::size_t axis : axes) {
    const std::int64_t end = shape[axis] * strides[axis];
    for_each_line(std::ssize(values), shape[axis], strides[axis], 1, [&](std::int64_t first) {
      line.clear();
      for (std::int64_t at = first; at < first + end; at += strides[axis]) {
        if (values[at] > 0) line.push_back(values[at]);
      }
      if (line.empty()) return;
      const double middle = median(line);
      for (std::int64_t at = first; at < first + end; at += strides[axis])
        pooled[at] = std::min(pooled[at], middle);
    });
  }
  for (std::size_t at = 0; at < values.size(); ++at) {
    pooled[at] = std::isinf(pooled[at]) ? values[at] : std::max(values[at], pooled[at]);
  }
  return pooled;
}

std::vector<double> pool_rows_without_masks(const std::vector<double>& magnitudes, std::int64_t width) {
  std::vector<double> pooled = magnitudes;
  std::vector<double> medians;
  std::vector<std::span<double>> short_rows;
  for (std::size_t first = 0; first < pooled.size(); first += width) {
    const std::span<double> row(&pooled[first], width);
    std::vector<double> live = live_magnitudes(row);
    if (live.empty()) continue;
    if (std::ssize(live) < kFewestForMedian) short_rows.push_back(row);
    medians.push_back(median(live));
    for (double& value : row) value = std::max(value, medians.back());
  }
  const double usual = median(medians);
  for (const std::span<double> row : short_rows) {
    for (double& value : row) value = std::max(value, usual);
  }
  return pooled;
}

}  // namespace opvet
