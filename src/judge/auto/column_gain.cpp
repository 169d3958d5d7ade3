#include <algorithm>
#include <cmath>
#include <vector>

#include "judge/auto/lean.h"
#include "judge/auto/pooling.h"
#include "judge/measure/distance.h"

namespace opvet {
namespace {

constexpr std::int64_t kFewestRows = 12;
constexpr std::int64_t kSampledRows = 128;
constexpr std::int64_t kFewestColumns = 4;
constexpr std::int64_t kMostColumns = 1 << 16;
constexpr double kStandardErrors = 5;
// Where terms cancel, every column has a large error, and the worst has several times the median one's.
constexpr double kOverMedian = 6;

double median_error(const std::vector<GainFit>& fits) {
  std::vector<double> errors;
  for (const GainFit& fit : fits) {
    if (std::isfinite(fit.relative_error())) errors.push_back(fit.relative_error());
  }
  return errors.empty() ? INFINITY : median(errors);
}

}  // namespace

ColumnGain worst_column_gain(const Tensor& actual, const Tensor& expected, double scale) {
  const std::int64_t width = expected.shape.empty() ? 1 : expected.shape.back();
  if (!is_floating(expected.dtype) || width < kFewestColumns || width > kMostColumns ||
      expected.elements() < kFewestRows * width) {
    return {};
  }
  const RealView ours(actual);
  const RealView theirs(expected);
  std::vector<GainFit> fits(width);
  std::vector<double> largest(width);
  for (const std::int64_t row : sample_positions(expected.elements() / width, kSampledRows)) {
    for (std::int64_t column = 0; column < width; ++column) {
      const double value = theirs[row * width + column];
      const double error = ours[row * width + column] - value;
      if (!std::isfinite(error) || is_mask(value)) continue;
      fits[column].add(error, value);
      largest[column] = std::max(largest[column], std::abs(value));
    }
  }
  const double usual = median_error(fits);
  ColumnGain worst;
  for (std::int64_t column = 0; column < width; ++column) {
    const GainFit& fit = fits[column];
    // A column of small values may hold little but the errors of larger ones.
    if (largest[column] < scale || !fit.rests_on_several()) continue;
    const double certain = std::abs(fit.gain()) - kStandardErrors * fit.doubt();
    if (certain > std::max(worst.certain, kOverMedian * usual)) worst = {column, fit.gain(), certain};
  }
  return worst;
}

}  // namespace opvet
