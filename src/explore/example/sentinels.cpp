#include "explore/example/sentinels.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "explore/example/oracle.h"
#include "inputs/structured.h"

namespace opvet {
namespace {

// Past any table or count of bins that a small example can have behind it.
constexpr double kFarBeyond = 4096;
// Shares of the largest magnitude. They are far apart, so that no smooth curve goes from one to the other.
constexpr double kOnTrend = 1e-5;
constexpr double kOffTrend = 1e-2;

// What the reference answers when one integer input holds one value.
class Answers {
 public:
  Answers(const Oracle& oracle, std::size_t tensor, double valid)
      : oracle_(oracle), tensor_(tensor), valid_(valid) {}

  const std::optional<Tensors>& at(double value) {
    if (!known_.contains(value)) {
      // The first stays valid, since a mean over none has no agreed value.
      const bool is_lone = oracle_.inputs[tensor_].elements() == 1;
      known_[value] = oracle_.answer(oracle_.inputs_with(
          tensor_, [&](std::int64_t flat) { return flat > 0 || is_lone ? value : valid_; }));
    }
    return known_[value];
  }

  bool alike(double one, double other) { return at(one) && at(other) && agree(*at(one), *at(other)); }

  // Whether the three values below lead to this one's answer, along a parabola.
  bool follows_trend(double value, double share) {
    for (int back = 0; back <= 3; ++back) {
      if (!at(value - back) ||
          !std::ranges::equal(*at(value - back), *at(value), {}, &Tensor::shape, &Tensor::shape))
        return false;
    }
    for (std::size_t output = 0; output < at(value)->size(); ++output) {
      const auto below = [&](int back) { return (*at(value - back))[output].as<double>(); };
      const Tensor& own = (*at(value))[output];
      const Tensor led_to = Tensor::allocate(DType::float64, own.shape);
      for (std::int64_t flat = 0; flat < own.elements(); ++flat)
        led_to.as<double>()[flat] = 3 * (below(1)[flat] - below(2)[flat]) + below(3)[flat];
      if (!agree(led_to, own, share)) return false;
    }
    return true;
  }

 private:
  const Oracle& oracle_;
  std::size_t tensor_;
  double valid_;
  std::map<double, std::optional<Tensors>> known_;
};

// The sentinel has a meaning that the index below it lacks. Where all negative ones have a meaning, but one
// that is too large is rejected, -1 stands for them.
bool is_singled_out_among_indices(Answers& answers, double sentinel, double extent) {
  // It is neither rejected, nor counted from the end, nor clamped.
  const auto has_meaning = [&](double index) {
    return answers.at(index) && !answers.alike(index, index - extent * std::floor(index / extent)) &&
           !answers.alike(index, 0);
  };
  return has_meaning(sentinel) && (!has_meaning(sentinel - 1) || (sentinel == -1 && !answers.at(extent)));
}

// With no extent to go by: the value below is rejected, or the sentinel breaks the trend of those below.
// Where all negative values are alike, and unlike both 0 and a large one, -1 stands for them.
bool is_singled_out_among_numbers(Answers& answers, double sentinel, double large) {
  if (!answers.at(sentinel) || answers.alike(sentinel, 0)) return false;
  if (!answers.at(sentinel - 1)) return true;
  if (answers.alike(sentinel, sentinel - 1))
    return sentinel == -1 && answers.alike(-1, -3) && !answers.alike(-1, large);
  return answers.follows_trend(sentinel - 1, kOnTrend) && !answers.follows_trend(sentinel, kOffTrend);
}

}  // namespace

std::vector<std::int64_t> customary_sentinels(DType dtype) {
  if (info(dtype).lowest > -100) return {};
  return {-100, -1};
}

bool singles_out_sentinel(Worker& worker, const Case& c, std::size_t tensor) {
  const TensorSpec& spec = c.tensors[tensor];
  const Oracle oracle(worker, c);
  if (!oracle.ready()) return false;
  if (!spec.structure) {
    Answers answers(oracle, tensor, static_cast<double>(spec.data.low));
    const long double large = std::min(spec.data.high + kFarBeyond, info(spec.dtype).highest);
    return is_singled_out_among_numbers(answers, static_cast<double>(spec.data.extras.at(0)),
                                        static_cast<double>(large));
  }
  Answers answers(oracle, tensor, 0);
  const double extent = extent_in(c, spec.structure->extent).value_or(0);
  return spec.structure->sentinel && extent > 0 &&
         is_singled_out_among_indices(answers, static_cast<double>(*spec.structure->sentinel), extent);
}

}  // namespace opvet
