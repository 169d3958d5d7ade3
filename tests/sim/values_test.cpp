#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <array>
#include <bit>
#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>

#include "chip/interval_map.h"
#include "opvet/float16.h"
#include "sim/kernel_run.h"
#include "support/scratch.h"

namespace opvet::sim {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

struct Expected {
  const char* kernel;
  std::vector<float> values;
  Soc soc = Soc::ascend910b;
};

const Expected kExpected[] = {
    {"strided_copies", {0, 24, 7, -1, 9, 1, 2, 9, 9, 9, 4, 5, 4}},
    {"copies_of_950",
     {0, 3, 1, 4, 2, 5, 9, 1, 2, 9, 1, 2, 1, 1, 2, 2, 0, 1, 4, 5, 0, 10, 100, 110},
     Soc::ascend950},
    {"padded_copies_of_950", {3, -1, 1, -2, 7}, Soc::ascend950},
    {"masks_and_repeats", {0.5, -1, 2.5, 64.5, -1, 66.5, 7, 24, 384, 388, 70, -1, 69, -1, 69}},
    {"rounding_to_integers",
     {2, -2, 1, 32767, 2, -3, 1, 32767, 3, -2, 2, 32767, 3, -3, 1, 32767, 2, -2, 1, 32767}},
    {"rounding_to_half",
     {2048, -2052, 2048, 2048, -2052, 2048, 2050, -2052, 2048, 2050, -2050, 2050, 3.5, 16777218}},
    {"integer_arithmetic", {-32768, -7, 8191, -2, 8191, 16382, -32768, 7}},
    {"compound_arithmetic", {25, 31, 65, -0.5, 2, 4, 0.25}},
    {"compare_and_select", {7, 0, 2, -1, -1, 66, 195}},
    {"reductions", {4950, 1000, 70, 3, 195, 0, 64, 28, 92, 1, 5, 2050}},
    {"indexing", {11, 9, 7, 0.5, 1.5, 8, 9}},
};

class Api : public testing::TestWithParam<Expected> {};

TEST_P(Api, ComputesWhatIsDocumented) {
  KernelRun run(GetParam().kernel, GetParam().soc);
  EXPECT_THAT(run.reports(), IsEmpty());
  run.y.resize(GetParam().values.size());
  EXPECT_EQ(run.y, GetParam().values);
}

INSTANTIATE_TEST_SUITE_P(Calls, Api, testing::ValuesIn(kExpected),
                         [](const auto& row) { return row.param.kernel; });

TEST(Cores, AddAtomicallyAfterABarrier) {
  KernelRun run("atomic_sum");
  run.request.block_dim = 40;
  EXPECT_THAT(run.reports(), IsEmpty());
  EXPECT_EQ(run.y[255], 1 + 40 * 255);
}

TEST(Lists, DescribeTheirMembers) {
  KernelRun run("tensor_list");
  run.request.arguments[0] = {
      {{"input 0", Role::input, &run.x[9], 4, {}}, {"input 1", Role::input, &run.x[10], 24, {2, 3}}}, true};
  EXPECT_THAT(run.reports(), IsEmpty());
  run.y.resize(4);
  EXPECT_THAT(run.y, ElementsAre(2, 3, 15, 9));
}

TEST(Trace, OrdersEachTileAndOverlapsTheNext) {
  const Scratch scratch;
  KernelRun run("pipelined_square");
  run.request.block_dim = 2;
  run.request.trace_path = scratch.path / "trace.json";
  EXPECT_THAT(run.reports(), IsEmpty());

  const auto trace = nlohmann::json::parse(std::ifstream(run.request.trace_path));
  std::map<int, std::string> tracks;
  std::map<std::string, std::vector<int>> starts;
  for (const auto& event : trace["traceEvents"]) {
    if (event["name"] == "thread_name") tracks[event["tid"]] = event["args"]["name"];
    if (event["ph"] != "X" || event["pid"] != 2) continue;
    EXPECT_EQ(event["args"]["bytes"], 128);
    starts[tracks.at(event["tid"])].push_back(event["ts"]);
  }
  EXPECT_THAT(starts["MTE2"], ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(starts["V"], ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(starts["MTE3"], ElementsAre(2, 3, 4, 5));
}

TEST(Float16, KeepsEveryValue) {
  for (int bits = 0; bits < 1 << 16; ++bits) {
    const float half = std::bit_cast<Half>(static_cast<std::uint16_t>(bits));
    const float bfloat = std::bit_cast<Bfloat16>(static_cast<std::uint16_t>(bits));
    ASSERT_TRUE(std::isnan(half) ? std::isnan(static_cast<float>(Half(half))) : Half(half).bits == bits)
        << bits;
    ASSERT_TRUE(std::isnan(bfloat) || Bfloat16(bfloat).bits == bits) << bits;
  }
  static_assert(Half(65519.0).bits == 0x7bff && Half(65520.0).bits == 0x7c00 && Half(0x1p-25).bits == 0);
}

TEST(Float16, RoundsAsTheProcessorDoes) {
  EXPECT_TRUE(rc::check([](std::int64_t digits) {
    const double value =
        std::ldexp(static_cast<double>(digits), *rc::gen::resize(100, rc::gen::inRange(-220, 100)));
    const auto as = [&](Rounding mode) {
      return std::bit_cast<float>(static_cast<std::uint32_t>(FloatFormat<8, 23>::encode(value, mode)));
    };
    RC_ASSERT(as(Rounding::nearest_even) == static_cast<float>(value));
    RC_ASSERT(as(Rounding::down) <= value && value <= as(Rounding::up));
    RC_ASSERT(as(Rounding::up) <= std::nextafter(as(Rounding::down), INFINITY));
  }));
}

TEST(IntervalMap, AgreesWithAnArray) {
  EXPECT_TRUE(rc::check([](const std::vector<std::array<std::uint8_t, 3>>& steps) {
    constexpr int kSize = 24;
    IntervalMap<int> map;
    std::vector<int> plain(kSize);
    for (const auto& [first, length, choice] : steps) {
      const Range range = Range{first % kSize, first % kSize + 1 + length % 9}.within({0, kSize});
      const int value = choice % 3;
      value == 0 ? map.erase(range) : map.assign(range, value);
      std::fill(plain.begin() + range.begin, plain.begin() + range.end, value);
      std::vector<int> seen(kSize);
      map.each(kEverything, [&](Range part, int held) {
        for (auto at = part.begin; at < part.end; ++at) seen[at] += held;
      });
      RC_ASSERT(seen == plain);
    }
  }));
}

}  // namespace
}  // namespace opvet::sim
