#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "judge/diagnose/diagnose.h"

namespace opvet {
namespace {

// Some wrong pairs, and the tests of what might have produced them.
class Symptoms {
  using Kind = Symptom::Kind;

 public:
  Symptoms(const PairReader& pairs, const std::vector<Pair>& sample, const std::vector<double>& allowed)
      : pairs_(pairs), sample_(sample), allowed_(allowed), grid_(pairs.actual().dtype) {
    std::set<double> values;
    for (const Pair& pair : sample) {
      if (pair.finite()) values.insert(pair.actual);
    }
    distinct_ = values.size();
  }

  Symptom special() const {
    if (sample_.size() < 2) return {};
    if (all([](const Pair& pair) { return std::isnan(pair.actual); })) return {Kind::nan};
    if (all([](const Pair& pair) { return std::isinf(pair.actual); })) return {Kind::infinite};
    if (all([](const Pair& pair) { return std::isnan(pair.expected); })) return {Kind::lost_nan};
    if (all([](const Pair& pair) { return pair.error == 0 && pair.actual == 0; })) return {Kind::zero_sign};
    if (all([](const Pair& pair) { return pair.actual == 0 && pair.actual_imag == 0; })) return {Kind::zero};
    const double first = sample_.front().actual;
    const bool constant =
        sample_.size() >= 4 && pairs_.actual().dtype != DType::boolean &&
        all([&](const Pair& pair) { return pair.actual == first && pair.actual_imag == 0; });
    return constant ? Symptom{Kind::constant, first} : Symptom{};
  }

  Symptom conjugated() const {
    const bool holds = is_complex(pairs_.actual().dtype) && sample_.size() >= 2 && all([&](const Pair& pair) {
                         return std::hypot(pair.actual - pair.expected,
                                           pair.actual_imag + pair.expected_imag) <= slack(pair);
                       });
    return {holds ? Kind::conjugate : Kind::none};
  }

  Symptom shifted() const {
    const Shape& shape = pairs_.actual().shape;
    const Shape strides = row_major_strides(shape);
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      for (std::int64_t distance = 1; distance < std::min<std::int64_t>(shape[axis], 65); ++distance) {
        for (const std::int64_t shift : {distance, -distance}) {
          const bool holds = moved([&](std::int64_t flat) {
            const std::int64_t index = flat / strides[axis] % shape[axis] + shift;
            return index >= 0 && index < shape[axis] ? flat + shift * strides[axis] : -1;
          });
          if (holds) return {Kind::shifted, static_cast<double>(shift), axis};
        }
      }
    }
    return {};
  }

  Symptom transposed() const {
    const Shape& shape = pairs_.actual().shape;
    const Shape strides = row_major_strides(shape);
    for (std::size_t second = shape.size(); second-- > 1;) {
      for (std::size_t first = second; first-- > 0;) {
        // The expected tensor with two axes swapped, poured into the actual one's shape; or the other way
        // round.
        Shape swapped_shape = shape;
        Shape swapped_strides = strides;
        std::swap(swapped_shape[first], swapped_shape[second]);
        std::swap(swapped_strides[first], swapped_strides[second]);
        Shape inverse_strides = row_major_strides(swapped_shape);
        std::swap(inverse_strides[first], inverse_strides[second]);
        const auto viewed = [&](const Shape& view_shape, const Shape& view_strides) {
          return moved([&](std::int64_t flat) {
            const Shape index = unravel(flat, view_shape);
            return std::inner_product(index.begin(), index.end(), view_strides.begin(), std::int64_t{0});
          });
        };
        if (viewed(swapped_shape, swapped_strides) || viewed(shape, inverse_strides))
          return {Kind::transposed, 0, first, second};
      }
    }
    return {};
  }

  Symptom factor() const {
    if (distinct_ < 3) return {};
    const Pair& largest = *std::max_element(
        sample_.begin(), sample_.end(),
        [](const Pair& left, const Pair& right) { return left.magnitude < right.magnitude; });
    const double ratio = largest.actual / largest.expected;
    const double doubt = slack(largest) / largest.magnitude;
    const bool holds = std::abs(ratio - 1) > 4 * doubt && all([&](const Pair& pair) {
                         return std::hypot(pair.actual - ratio * pair.expected,
                                           pair.actual_imag - ratio * pair.expected_imag) <=
                                slack(pair) * std::max(1.0, std::abs(ratio)) + doubt * pair.magnitude;
                       });
    if (!holds) return {};
    return {std::abs(ratio + 1) <= doubt ? Kind::negated : Kind::factor, ratio};
  }

  Symptom offset() const {
    if (distinct_ < 3) return {};
    const Pair& surest =
        *std::min_element(sample_.begin(), sample_.end(),
                          [&](const Pair& left, const Pair& right) { return slack(left) < slack(right); });
    const double difference = surest.actual - surest.expected;
    const bool holds =
        std::abs(difference) > 4 * slack(surest) && all([&](const Pair& pair) {
          return std::abs(pair.actual - pair.expected - difference) <= slack(pair) + slack(surest);
        });
    return holds ? Symptom{Kind::offset, difference} : Symptom{};
  }

  Symptom one_sided() const {
    if (distinct_ < 8 || is_complex(pairs_.actual().dtype)) return {};
    if (all([](const Pair& pair) {
          return std::abs(pair.actual) < pair.magnitude && pair.actual * pair.expected >= 0;
        })) {
      return {Kind::toward_zero};
    }
    if (all([](const Pair& pair) { return pair.actual < pair.expected; })) return {Kind::too_low};
    if (all([](const Pair& pair) { return pair.actual > pair.expected; })) return {Kind::too_high};
    return {};
  }

 private:
  bool all(const std::function<bool(const Pair&)>& holds) const {
    return std::all_of(sample_.begin(), sample_.end(), holds);
  }

  // How far a value of the sample may lie from a guess. Integers get none.
  double slack(const Pair& pair) const {
    const double rounding = is_floating(grid_.dtype) ? grid_.ulp(std::abs(pair.actual)) : 0;
    return std::max(allowed_[&pair - sample_.data()], 0.0) + rounding;
  }

  // Whether the wrong values are those expected at source(flat). A negative source lies outside the tensor.
  bool moved(const std::function<std::int64_t(std::int64_t)>& source) const {
    if (distinct_ < 4) return false;
    std::size_t matches = 0;
    for (const Pair& pair : sample_) {
      const std::int64_t flat = source(pair.flat);
      if (flat < 0) continue;
      const Pair other = pairs_.at(flat);
      // The allowance belongs to the value that should be here, so it is scaled to the one that is.
      const double scale = pair.magnitude > 0 ? std::max(1.0, other.magnitude / pair.magnitude) : 1;
      if (!(std::abs(pair.actual - other.expected) <= std::min(slack(pair) * scale, pair.error / 2)))
        return false;
      ++matches;
    }
    return matches >= 4 && 2 * matches >= sample_.size();
  }

  const PairReader& pairs_;
  const std::vector<Pair>& sample_;
  const std::vector<double>& allowed_;
  Grid grid_;
  std::size_t distinct_ = 0;  // Different finite values in the sample: a pattern among few is chance.
};

}  // namespace

Symptom find_symptom(const PairReader& pairs, const std::vector<Pair>& sample,
                     const std::vector<double>& allowed) {
  const Symptoms symptoms(pairs, sample, allowed);
  for (const auto test : {&Symptoms::special, &Symptoms::conjugated, &Symptoms::factor, &Symptoms::offset,
                          &Symptoms::transposed, &Symptoms::shifted, &Symptoms::one_sided}) {
    if (const Symptom found = (symptoms.*test)(); found.kind != Symptom::Kind::none) return found;
  }
  return {};
}

}  // namespace opvet
