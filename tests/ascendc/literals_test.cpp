#include "targets/ascendc/source/literals.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace opvet::ascendc {
namespace {

TEST(Literals, AreShortStringsAndNumbersWithAPointOrAnExponent) {
  Literals literals;
  literals.read(
      R"(if (mode == "SAME" && p == -1.5f && n > 32 && v1.x < 1e-3) log("no such mode"); // "old" 9.5
                   padding = 'VALID'; mask = 0xE5; open = ")");
  EXPECT_THAT(literals.words, testing::ElementsAre("SAME", "VALID"));
  EXPECT_THAT(literals.reals, testing::ElementsAre(1e-3, 1.5));
}

}  // namespace
}  // namespace opvet::ascendc
