#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "judge/auto/budget.h"
#include "judge/auto/lean.h"
#include "judge/auto/noise.h"

namespace opvet {
namespace {

constexpr std::int64_t kGainSample = 1 << 14;
constexpr std::size_t kFewestErrors = 4;

// Calls visit(pair, 1 / scale) where both can be used.
template <class Visit>
void each_weighted(const PairReader& pairs, const Allowance& scale, const Visit& visit) {
  pairs.each(
      [&](const Pair& pair) {
        const double weight = 1 / scale(pair);
        if (pair.finite() && pair.magnitude > 0 && weight > 0 && std::isfinite(weight)) visit(pair, weight);
      },
      kGainSample);
}

// How many times a relative error of the inputs is magnified.
double steepness(const Subject& subject, const Allowance& scale) {
  const Sensitivity& sensitivity = subject.noise.of(subject.index);
  double products = 0;
  double squares = 0;
  each_weighted(subject.pairs(), scale, [&](const Pair& pair, double weight) {
    products += sensitivity.slope_at(pair) * weight * (pair.magnitude * weight);
    squares += std::pow(pair.magnitude * weight, 2);
  });
  return squares > 0 ? products / squares : 0;
}

}  // namespace

GainFit fit_gain(const PairReader& pairs, const Allowance& scale) {
  GainFit fit;
  // Repeated values repeat their errors, and are no further evidence.
  std::set<double> distinct;
  each_weighted(pairs, scale, [&](const Pair& pair, double weight) {
    fit.add((pair.actual - pair.expected) * weight, pair.expected * weight,
            (pair.actual_imag - pair.expected_imag) * weight, pair.expected_imag * weight);
    if (distinct.size() < kFewestErrors) distinct.insert(pair.error);
  });
  return distinct.size() < kFewestErrors ? GainFit() : fit;
}

std::string find_gain(const Subject& subject, const Contract& contract) {
  const double rounding =
      std::max(Grid(intermediates_of(subject, contract)).roundoff(), Grid(subject.actual.dtype).roundoff());
  const double of_ulps = 2 * contract.ulps.value_or(0) * Grid(subject.actual.dtype).roundoff();
  const double shared = shared_roundings(subject.actual, 1.5);
  GainFit fit;
  const auto stands_out = [&](bool with_sums) {
    // A result below the normal range may be mostly rounding, which shows no factor. So may a gradient.
    const Allowance scale = [budget = error_budget(subject, contract),
                             is_gradient = subject.output.is_gradient,
                             grid = Grid(subject.actual.dtype)](const Pair& pair) -> double {
      const double allowed = budget(pair);
      const bool is_lost = (pair.magnitude < grid.least_normal && pair.error < grid.least_step) ||
                           (is_gradient && allowed > pair.magnitude);
      return is_lost ? INFINITY : allowed;
    };
    fit = fit_gain(subject.pairs(), scale);
    // Two constants may be rounded, or one that the operator magnifies.
    const double limit = rounding * (std::max(2.0, steepness(subject, scale)) + shared) + of_ulps +
                         (with_sums ? shared_summation_error(subject, contract) : 0);
    return fit.share() > 0.5 && std::abs(fit.gain()) > limit + 4 * fit.even_doubt();
  };
  if (!stands_out(false)) return "";
  subject.noise.learn_all();
  if (!stands_out(true)) return "";
  return fmt::format("its values are {:.2g}% too {} on average, which rounding does not explain",
                     100 * std::abs(fit.gain()), fit.gain() < 0 ? "small" : "large");
}

}  // namespace opvet
