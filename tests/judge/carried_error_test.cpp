#include "judge/auto/carried_error.h"

#include <gtest/gtest.h>

#include "judge/auto/budget.h"

namespace opvet {
namespace {

constexpr double kRounding = 0x1p-11;
constexpr ErrorLevels kGiven = {.level = 1e-3, .spike = 4e-3, .gain = 1e-4};

TEST(CarriedError, GrowthIsAllowedAndEnds) {
  const auto excess = [](const Distance& distance, double column_gain = 0) {
    return find_excess(distance, 1000, kGiven, kRounding, false, column_gain);
  };
  EXPECT_EQ(excess({.overall = 0.01, .typical = 0.01, .spike = 0.05}, 0.008), std::nullopt);
  EXPECT_EQ(excess({.overall = 0.013, .typical = 0.013}), Excess::overall);
  EXPECT_EQ(excess({.overall = 0.01, .typical = 0.01, .spike = 0.06}), Excess::spike);
  EXPECT_EQ(excess({.overall = 0.003, .typical = 0.003, .gain = -0.003}), Excess::gain);
  EXPECT_EQ(excess({.overall = 0.003, .typical = 0.003}, 0.009), Excess::column_gain);
}

TEST(CarriedError, AJumpExcusesSingleElementsButNotAll) {
  EXPECT_EQ(find_excess({.overall = 0.1, .spike = 50}, 1000, kGiven.across_jump(), kRounding), std::nullopt);
  EXPECT_EQ(find_excess({.overall = 0.3}, 1000, kGiven.across_jump(), kRounding), Excess::overall);
}

TEST(CarriedError, CancellationKeepsOnlyTheErrorsOfItsTerms) {
  const DataError data{.absolute = 0.01, .norm = 10, .elements = 100};
  EXPECT_TRUE(cancellation_explains({.absolute = 0.02, .scale = 0.1}, 100, data, false));
  EXPECT_FALSE(cancellation_explains({.absolute = 0.03, .scale = 0.1}, 100, data, false));
  EXPECT_TRUE(is_vanishing_gradient({.absolute = 0.05, .scale = 0.01}, 100, data));
  EXPECT_FALSE(is_vanishing_gradient({.absolute = 0.1, .scale = 0.01}, 100, data));
  EXPECT_FALSE(is_vanishing_gradient({.absolute = 0.05, .scale = 0.1}, 100, data));
}

TEST(FormulaBudget, ALongSumsAllowanceEnds) {
  EXPECT_LT(FormulaBudget(DType::float32, 0x1p-24, std::int64_t{1} << 40).allowed(1, 0, 0), 0.002);
}

TEST(FormulaBudget, AFactorLeansAndScatterDoesNot) {
  const FormulaBudget budget(DType::float16, kRounding, 1);
  for (const double gain : {0.0, 2 * kRounding}) {
    GainFit fit;
    for (int at = 1; at <= 200; ++at) fit.add(at * (gain + kRounding * std::sin(at)), at);
    EXPECT_EQ(budget.leans(fit, 0), gain != 0);
  }
}

}  // namespace
}  // namespace opvet
