#include "dumps/origin/column_gain.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "judge/measure/distance.h"
#include "tensor/real_view.h"

namespace opvet::dumps {
namespace {

constexpr std::int64_t kFewestRows = 12;
constexpr std::int64_t kSampledRows = 128;
constexpr std::int64_t kFewestColumns = 4;
constexpr std::int64_t kMostColumns = 1 << 16;
constexpr double kStandardErrors = 5;
// Where terms cancel, every column has a large error, and the worst has several times the median one's.
constexpr double kOverMedian = 6;

// The least-squares line through one column's errors against its values.
class GainFit {
 public:
  void add(double error, double value) {
    const double square = value * value;
    const double product = error * value;
    largest_ = std::max(largest_, std::abs(value));
    errors_ += error * error;
    squares_ += square;
    products_ += product;
    squares_squared_ += square * square;
    products_squared_ += product * product;
    mixed_ += product * square;
  }

  double largest() const { return largest_; }
  double relative_error() const { return std::sqrt(errors_ / squares_); }
  double gain() const { return products_ / squares_; }
  // One huge value would fit any line.
  bool rests_on_several() const { return squares_ * squares_ >= 4 * squares_squared_; }
  double standard_error() const {
    const double scatter = products_squared_ - 2 * gain() * mixed_ + gain() * gain() * squares_squared_;
    return std::sqrt(std::max(scatter, 0.0)) / squares_;
  }

 private:
  double largest_ = 0;
  double errors_ = 0;
  double squares_ = 0;
  double products_ = 0;
  double squares_squared_ = 0;
  double products_squared_ = 0;
  double mixed_ = 0;
};

double median_error(const std::vector<GainFit>& fits) {
  std::vector<double> errors;
  for (const GainFit& fit : fits) {
    if (std::isfinite(fit.relative_error())) errors.push_back(fit.relative_error());
  }
  if (errors.empty()) return INFINITY;
  const auto middle = errors.begin() + std::ssize(errors) / 2;
  std::nth_element(errors.begin(), middle, errors.end());
  return *middle;
}

}  // namespace

ColumnGain worst_column_gain(const Tensor& actual, const Tensor& expected, double scale) {
  const std::int64_t width = expected.shape.empty() ? 1 : expected.shape.back();
  if (!is_floating(expected.dtype) || width < kFewestColumns || width > kMostColumns ||
      expected.elements() < kFewestRows * width) {
    return {};
  }
  const Values ours(actual);
  const Values theirs(expected);
  std::vector<GainFit> fits(width);
  for (const std::int64_t row : sample_positions(expected.elements() / width, kSampledRows)) {
    for (std::int64_t column = 0; column < width; ++column) {
      const double value = theirs[row * width + column];
      const double error = ours[row * width + column] - value;
      if (std::isfinite(error) && !is_mask(value)) fits[column].add(error, value);
    }
  }
  const double usual = median_error(fits);
  ColumnGain worst;
  for (std::int64_t column = 0; column < width; ++column) {
    const GainFit& fit = fits[column];
    // A column of small values may hold little but the errors of larger ones.
    if (fit.largest() < scale || !fit.rests_on_several()) continue;
    const double certain = std::abs(fit.gain()) - kStandardErrors * fit.standard_error();
    if (certain > std::max(worst.certain, kOverMedian * usual)) worst = {column, fit.gain(), certain};
  }
  return worst;
}

}  // namespace opvet::dumps
