#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "judge/standard.h"

namespace opvet {

// A two-sample Kolmogorov-Smirnov test, which a right generator fails less than once in 10^9 cases.
Ruling apply_distribution(const Subject& subject) {
  constexpr double kChance = 1e-9;
  const Grid grid(subject.actual.dtype);
  const bool floating = is_floating(grid.dtype);
  std::vector<double> ours;
  std::vector<double> theirs;
  // NaN sorts as infinity; how many of them there are is checked apart.
  const auto sortable = [](double value) { return std::isnan(value) ? INFINITY : value; };
  subject.pairs().each(
      [&](const Pair& pair) {
        ours.push_back(sortable(pair.actual));
        theirs.push_back(sortable(pair.expected));
      },
      1 << 20);
  std::sort(ours.begin(), ours.end());
  std::sort(theirs.begin(), theirs.end());
  // Values within two ULPs count as equal, since a distribution may have spikes, as dropout's has.
  const auto lead = [&](const std::vector<double>& one, const std::vector<double>& other) {
    std::int64_t most = 0;
    std::size_t passed = 0;
    for (std::size_t i = 0; i < one.size(); ++i) {
      const double reach = one[i] + (floating ? 2 * grid.ulp(std::abs(one[i])) : 0);
      while (passed < other.size() && other[passed] <= reach) ++passed;
      most = std::max(most, static_cast<std::int64_t>(i + 1) - static_cast<std::int64_t>(passed));
    }
    return static_cast<double>(most) / static_cast<double>(one.size());
  };
  const double distance = std::max(lead(ours, theirs), lead(theirs, ours));
  const double limit = std::sqrt(std::log(2 / kChance) / static_cast<double>(ours.size()));

  Ruling ruling;
  ruling.decided_by = "random_bm";
  ruling.measures = subject.measure({});
  ruling.numbers = {{"distance", distance}, {"distance_limit", limit}};
  if (ruling.measures.actual_nonfinite > 0 && ruling.measures.expected_nonfinite == 0 &&
      ruling.measures.max_abs_expected < grid.highest / 16) {
    ruling.pass = false;
    ruling.allowed = [](const Pair& pair) -> double { return pair.finite() ? INFINITY : 0; };
  } else if (distance > limit) {
    ruling.pass = false;
    ruling.reason = fmt::format(
        "its values are not distributed like the reference's: the cumulative shares differ by {:.3g}, and "
        "chance explains {:.3g}",
        distance, limit);
  } else if (limit > 0.25) {
    ruling.warnings.push_back(
        fmt::format("{} random values are too few to test their distribution", ours.size()));
  }
  ruling.precision = ruling.pass ? "PASS" : "FAIL";
  return ruling;
}

}  // namespace opvet
