// Errors that are each small enough, but lean one way.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>

#include "judge/standard.h"

namespace opvet {

// The factor that errors have in common, by least squares: actual = (1 + gain) * expected. The caller weighs
// an element by scaling its error and its value alike.
class GainFit {
 public:
  void add(double error, double value, double error_imag = 0, double value_imag = 0) {
    const double square = value * value + value_imag * value_imag;
    const double product = error * value + error_imag * value_imag;
    ++count_;
    errors_ += error * error + error_imag * error_imag;
    squares_ += square;
    products_ += product;
    squares_squared_ += square * square;
    products_squared_ += product * product;
    mixed_ += product * square;
  }

  double count() const { return count_; }
  double gain() const { return squares_ > 0 ? products_ / squares_ : 0; }
  double relative_error() const { return std::sqrt(errors_ / squares_); }
  // Of the errors' energy, what the gain accounts for.
  double share() const { return gain() * products_ / errors_; }
  // One huge value would fit any line.
  bool rests_on_several() const { return squares_ * squares_ >= 4 * squares_squared_; }
  // The gain's standard error where the weights make all errors alike in size,
  double even_doubt() const {
    return std::sqrt(std::max(errors_ - gain() * products_, 0.0) / (count_ - 1) / squares_);
  }
  // and where they may not.
  double doubt() const {
    const double scatter = products_squared_ - 2 * gain() * mixed_ + gain() * gain() * squares_squared_;
    return std::sqrt(std::max(scatter, 0.0)) / squares_;
  }

 private:
  double count_ = 0;
  double errors_ = 0;
  double squares_ = 0;
  double products_ = 0;
  double squares_squared_ = 0;
  double products_squared_ = 0;
  double mixed_ = 0;
};

// Over a sample, with each element measured in its `scale`. Empty with too few different errors to tell.
GainFit fit_gain(const PairReader& pairs, const Allowance& scale);

// Words for a common factor that rounding to the contract's narrow types cannot explain. Empty without one.
std::string find_gain(const Subject& subject, const Contract& contract);

// One position along the last axis that is off by a common factor, as a wrong lane or tail leaves it.
struct ColumnGain {
  std::int64_t column = 0;
  double gain = 0;     // Its relative error.
  double certain = 0;  // The part of the gain's size that chance cannot explain.
};

// The most certain one that stands out from the other columns, in a sample of the rows. All zero when there
// is none. `scale` is the root mean square of `expected`.
ColumnGain worst_column_gain(const Tensor& actual, const Tensor& expected, double scale);

// The roundings, up to `most`, that are left on average of a rounded term which each row shares.
double shared_roundings(const Tensor& tensor, double most);

// A way to round other than "to nearest, ties to even".
struct RoundingRule {
  const char* words;
  bool only_ties;
  bool (*goes_its_way)(const Pair&);
};

// The one that the output follows, going by at least `evidence` different values that tell the two apart.
const RoundingRule* wrong_rounding(const Subject& subject, std::size_t evidence);

// Words for errors that lean further than a rounded constant and a rounded term shared by a row can explain.
// Empty when they do not.
std::string find_bias(const Subject& subject, const Measures& measures);

}  // namespace opvet
