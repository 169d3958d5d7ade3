#include "dumps/pair/align.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <string_view>

namespace opvet::dumps {
namespace {

std::vector<CallKey> keys(std::string_view operations) {
  std::vector<CallKey> made;
  for (const unsigned char letter : operations) made.push_back({letter, 0, 1});
  return made;
}

TEST(Align, ShowsAnExtraCallOnEitherSide) {
  EXPECT_THAT(align(keys("axb"), keys("ab")),
              testing::ElementsAre(Aligned{0, 0}, Aligned{1, kNone}, Aligned{2, 1}));
  EXPECT_THAT(align(keys("ab"), keys("axb")),
              testing::ElementsAre(Aligned{0, 0}, Aligned{kNone, 1}, Aligned{1, 2}));
}

TEST(Align, TellsCallsOfOneOperatorApartByShapesAndThenBySize) {
  EXPECT_THAT(align({{1, 7, 1}, {1, 8, 1}}, {{1, 8, 1}}),
              testing::ElementsAre(Aligned{0, kNone}, Aligned{1, 0}));
  EXPECT_THAT(align({{1, 7, 9}, {1, 7, 2}}, {{1, 7, 2}}),
              testing::ElementsAre(Aligned{0, kNone}, Aligned{1, 0}));
}

TEST(Align, RecoversAfterThousandsOfExtraCalls) {
  std::vector<CallKey> target;
  std::vector<CallKey> bench;
  for (std::uint64_t call = 0; call < 30000; ++call) {
    bench.push_back({call % 7, 0, 1});
    target.push_back(bench.back());
    if (call % 10 == 0) target.push_back({99, 0, 1});
  }
  EXPECT_EQ(align(target, bench).size(), target.size());
}

TEST(Align, ListsEveryCallOnceInOrderAndPairsOnlyEqualOperations) {
  EXPECT_TRUE(rc::check([] {
    const auto sequence = rc::gen::container<std::string>(rc::gen::element('a', 'b', 'c'));
    const std::string target = *sequence;
    const std::string bench = *sequence;
    std::size_t ours = 0;
    std::size_t theirs = 0;
    for (const Aligned& step : align(keys(target), keys(bench))) {
      if (step.paired()) RC_ASSERT(target[step.target] == bench[step.bench]);
      if (step.target != kNone) RC_ASSERT(step.target == ours);
      if (step.bench != kNone) RC_ASSERT(step.bench == theirs);
      ours += step.target != kNone ? 1 : 0;
      theirs += step.bench != kNone ? 1 : 0;
    }
    RC_ASSERT(ours == target.size() && theirs == bench.size());
  }));
}

}  // namespace
}  // namespace opvet::dumps
