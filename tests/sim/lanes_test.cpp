#include <gmock/gmock.h>

#include <cmath>
#include <limits>

#include "sim/detector.h"
#include "tensor/small_float.h"

namespace opvet::sim::lanes_test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::NanSensitiveFloatEq;

constexpr float kInf = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

TEST(Lanes, CallsHaveTheirDocumentedSignatures) {
  EXPECT_THAT(first_values("calls_through_pointers", 3), ElementsAre(3, 27, 81));
}

TEST(Lanes, AFaultThroughAPointerNamesTheKernelsFile) {
  KernelRun run("calls_through_pointers");
  run.request.tiling_key = 1;
  EXPECT_THAT(
      run.reports(),
      testing::Contains(testing::MatchesRegex("out_of_bounds: lane_values.cpp:[0-9]+: core 0: Sqrt .*")));
}

TEST(Sites, OutsideTheOperatorAlsoNameItsLine) {
  KernelRun run("overruns_in_dependency");
  run.request.operator_folder = OPVET_SIM_KERNELS;
  EXPECT_THAT(run.reports(),
              ElementsAre(testing::MatchesRegex(
                  "out_of_bounds: kernel_dependency.h:[0-9]+, from lane_values.cpp:[0-9]+: .*")));
  run.request.operator_folder = std::filesystem::path(OPVET_SIM_KERNELS).parent_path();
  EXPECT_THAT(run.reports(),
              ElementsAre(testing::MatchesRegex("out_of_bounds: kernel_dependency.h:[0-9]+: .*")));
}

TEST(Lanes, OperatorsWorkOnWholeTensors) {
  EXPECT_THAT(first_values("operators_on_tensors", 2), ElementsAre(6, 255 * 254));
}

TEST(Lanes, FusedCalls) { EXPECT_THAT(first_values("fused_calls", 6), ElementsAre(0, 2, 4, 21, 100, 127)); }

TEST(Lanes, FourBitIntegersComeInPairs) {
  EXPECT_THAT(first_values("four_bit_integers", 7), ElementsAre(0x88, 0xfe, 0x32, -8, -1, 3, 7));
}

INSTANTIATE_TEST_SUITE_P(Lanes, Detector,
                         testing::Values(Fault{"four_bit_integers", "warning", "must come in pairs"}),
                         kernel_of);

TEST(Lanes, HalvesSaturateOnlyOnRequest) {
  EXPECT_THAT(first_values("saturates_on_request", 4), ElementsAre(kInf, kInf, 65504, 65504));
}

TEST(Lanes, Ascend950FlushesSubnormalsInDivisionsAndFunctionsUnlessAskedToKeepThem) {
  constexpr float kTiny = 0x1p-130F;
  EXPECT_THAT(first_values("meets_subnormals", 4), ElementsAre(1, 0x1p-65F, kTiny, kTiny));
  EXPECT_THAT(first_values("meets_subnormals", 4, Soc::ascend950),
              ElementsAre(testing::IsNan(), 0, 0, kTiny));
  EXPECT_THAT(first_values("keeps_subnormals_on_request", 5, Soc::ascend950),
              ElementsAre(1, 0x1p-65F, 0, 0x1p-65F, 0));
}

TEST(Lanes, AscendQuantWorksInHalf) {
  EXPECT_THAT(first_values("quantizes_near_a_tie", 2), ElementsAre(8, 9));
}

TEST(Lanes, AScalarMayComeFirstOrFromATensor) {
  EXPECT_THAT(first_values("scalars_in_either_place", 4, Soc::ascend950), ElementsAre(93, -1, 1, 0.25));
}

TEST(Lanes, WideAndComplex) {
  EXPECT_THAT(first_values("wide_and_complex_lanes", 8, Soc::ascend950),
              ElementsAre(-5, 12, 5, 3, 1, 0x40000001, -5536, 32767));
}

TEST(Lanes, Ascend950NeedsNoSetDeqScale) {
  EXPECT_THAT(first_values("scale_starts_as_one", 1, Soc::ascend950), ElementsAre(7));
}

TEST(Lanes, RepeatFormsNeedNoFreeUb) {
  EXPECT_THAT(first_values("adds_in_a_full_ub", 2, Soc::ascend950), ElementsAre(0, 2));
}

std::vector<float> through(const char* kernel, const std::vector<float>& values, bool saturates = false) {
  KernelRun run(kernel, Soc::ascend950);
  std::ranges::copy(values, run.x.begin());
  run.request.tiling_key = saturates ? 1 : 0;
  EXPECT_THAT(run.reports(), IsEmpty());
  run.y.resize(values.size());
  return run.y;
}

// The judge's formats are written apart from the simulator's, so each can check the other.
TEST(NarrowFloats, RoundAsTheJudgeDoesAtAndBetweenEveryValue) {
  for (const auto& [kernel, dtype, codes] : {std::tuple{"through_e4m3", DType::float8_e4m3fn, 256},
                                             {"through_e5m2", DType::float8_e5m2, 256},
                                             {"through_hifloat8", DType::hifloat8, 256},
                                             {"through_e2m1", DType::float4_e2m1, 16},
                                             {"through_e1m2", DType::float4_e1m2, 16}}) {
    const SmallFloat& format = SmallFloat::of(dtype);
    for (const double part : {0.0, 0.25, 0.5, 0.75}) {
      std::vector<float> values;
      for (int code = 0; code < codes; ++code) {
        const float value = format.decode(code);
        if (std::isfinite(value))
          values.push_back(
              static_cast<float>(value + std::copysign(part * format.gap(std::fabs(value)), value)));
      }
      const std::vector<float> results = through(kernel, values);
      for (std::size_t at = 0; at < values.size(); ++at) {
        EXPECT_THAT(results[at], NanSensitiveFloatEq(format.decode(format.encode(values[at]))))
            << kernel << " of " << values[at];
      }
    }
  }
}

TEST(NarrowFloats, OverflowOrSaturate) {
  const std::vector values = {1e6F, -kInf, kNan};
  EXPECT_THAT(through("through_e4m3", values), testing::Each(testing::IsNan()));
  EXPECT_THAT(through("through_e5m2", values), ElementsAre(kInf, -kInf, testing::IsNan()));
  EXPECT_THAT(through("through_hifloat8", values), ElementsAre(kInf, -kInf, testing::IsNan()));
  EXPECT_THAT(through("through_e4m3", values, true), ElementsAre(448, -448, 0));
  EXPECT_THAT(through("through_e5m2", values, true), ElementsAre(57344, -57344, 0));
  EXPECT_THAT(through("through_hifloat8", values, true), ElementsAre(32768, -32768, 0));
  EXPECT_THAT(through("through_e2m1", values), ElementsAre(6, -6, 0));
}

TEST(NarrowFloats, FollowTheRoundingMode) {
  EXPECT_THAT(through("through_e2m1_downwards", {0.4F, -0.1F, 5.9F, -4.5F}), ElementsAre(0, -0.5, 4, -6));
}

TEST(NarrowFloats, AScaleKeepsOnlyTheExponent) {
  EXPECT_THAT(through("through_e8m0", {1, 7, -0.3F, kInf, kNan}),
              ElementsAre(1, 4, 0.25, 0x1p127F, testing::IsNan()));
}

}  // namespace
}  // namespace opvet::sim::lanes_test
