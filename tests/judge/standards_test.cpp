#include <cstring>

#include "support/scratch.h"
#include "trials.h"

namespace opvet {
namespace {

using enum DType;
using testing::HasSubstr;
using testing::StartsWith;

// `count` values of `usual`, the first `changed` of them replaced.
Values with(std::int64_t count, double usual, std::int64_t changed = 0, double other = 0) {
  Values values(count, usual);
  std::fill_n(values.begin(), changed, other);
  return values;
}

struct Example {
  const char* standard;
  DType dtype;
  Values actual;
  Values expected;
  bool pass;
  const char* precision = nullptr;
  std::map<std::string, double> parameters;
};

TEST(Standards, FollowTheirFormulas) {
  const Example examples[] = {
      {"mixed", float16, with(100, 1, 1, 1.05), with(100, 1), true, "99.0%"},
      {"mixed", float16, with(100, 1, 2, 1.05), with(100, 1), false, "98.0%"},
      {"mixed", float16, with(100, 1, 1, 1.2), with(100, 1), false},
      {"mixed", float16, with(100, 100, 1, 102), with(100, 100), true},
      {"mixed", float16, with(100, 100, 1, 102.1), with(100, 100), false},
      {"mixed",
       float16,
       with(100, 1, 1, 1.05),
       with(100, 1),
       false,
       "99.0%",
       {{"max_abs_error_limit", 0.01}}},
      {"mixed", float16, {INFINITY, NAN}, {70000, NAN}, true, "100.0%"},
      {"mixed", float16, with(200, 1, 1, INFINITY), with(200, 1), false},
      {"stat_rel_err", float32, with(100, 1, 1, 1.001), with(100, 1), true, "PASS"},
      {"stat_rel_err", float32, with(100, 1, 1, 1.002), with(100, 1), false, "FAIL"},
      {"stat_rel_err", float32, with(100, 1.0002), with(100, 1), false},
      {"stat_rel_err", float32, with(100, 1.0002), with(100, 1), true, "PASS", {{"threshold", 0.001}}},
      {"stat_rel_err", float32, {NAN}, {NAN}, true},
      {"close", float16, with(2000, 1, 1, NAN), with(2000, 1), true, "99.95%"},
      {"close", float16, with(2000, 1, 3, 1.002), with(2000, 1), false},
      {"close", complex64, {3, 4.0004}, {3, 4}, true},
      {"close", complex64, {3.0004, 4.0004}, {3, 4}, false},
      {"binary", float16, {0.1, NAN}, {0.1, -NAN}, true, "100%"},
      {"binary", float16, {0.1001, 1}, {0.1, 1}, false, "50.0%"},
      {"md5", float32, {0.0}, {-0.0}, false},
      {"equal", float32, {0.0}, {-0.0}, true},
      {"equal", float32, {1 + 0x1p-23}, {1}, false},
      {"cosine", float32, {2, 4}, {1, 2}, true},
      {"cosine", float32, {2, 1}, {1, 2}, false},
      {"cosine", float32, {0, 0}, {0, 0}, false},
      {"cosine", float32, {1, INFINITY}, {1, INFINITY}, false},
      {"requant", float8_e4m3fn, {1.125}, {1}, true},
      {"requant", float8_e4m3fn, {1.25}, {1}, false},
      {"requant", float32, {NAN, 2}, {1, 1}, true},
      {"quant", int8, {4, 5}, {5, 5}, true},
      {"quant", int8, {3, 5}, {5, 5}, false},
      {"quant", int8, {3, 5}, {5, 5}, true, "50.0%", {{"ptol", 0.5}}},
      {"whitebox", float32, {1.00019}, {1}, true},
      {"whitebox", float32, {1.00021}, {1}, false},
      {"whitebox", bfloat16, {3.007}, {3.007}, true},
      {"whitebox", bfloat16, {3.016}, {3}, false},
      {"whitebox", int32, {4}, {5}, false},
      {"default", int8, {4}, {5}, true},
      {"default", int32, {4}, {5}, false},
      {"single_bm", float32, {0.0004, 100.04}, {0, 100}, true},
      {"single_bm", float32, {100.06}, {100}, false},
      {"single_bm", float32, {5, NAN}, {1, NAN}, false},
      {"mixed_tolerance_bm", float16, with(100, 1, 1, 1.05), with(100, 1), true},
      {"mixed_tolerance_bm", float16, with(100, 1, 1, 1.2), with(100, 1), false},
      {"mixed_tolerance_bm", float16, with(100, 1.05), with(100, 1), true, "100.0%", {{"fp16_rtol", 0.1}}},
      {"double_benchmark", float32, {1.01}, {1}, false},
      {"close", int32, {1000001}, {1000000}, false},
  };
  for (const Example& example : examples) {
    SCOPED_TRACE(testing::Message() << example.standard << ", example " << &example - examples);
    const DType wide = is_complex(example.dtype) ? complex128 : is_floating(example.dtype) ? float64 : int64;
    const Verdict verdict =
        judge(evidence_of(tensor_of(example.dtype, example.actual), tensor_of(wide, example.expected),
                          {example.standard, example.parameters}),
              {});
    EXPECT_EQ(verdict.findings.empty(), example.pass) << said(verdict);
    EXPECT_EQ(verdict.metrics[0].pass, example.pass);
    if (example.precision != nullptr) {
      EXPECT_EQ(verdict.metrics[0].precision, example.precision);
    }
  }
}

TEST(Standards, CrossCheckHoldsErrorsToAMultipleOfTheRivals) {
  const auto judged = [](double ours, double theirs, const std::string& level, double expected = 1) {
    Evidence evidence = evidence_of(tensor_of(float32, with(10, expected + ours)),
                                    tensor_of(float64, with(10, expected)), {"cross_check", {}, level});
    if (theirs != 0) evidence.outputs[0].third_party = tensor_of(float32, with(10, expected + theirs));
    return judge(evidence, {}).metrics[0].precision;
  };
  EXPECT_EQ(judged(0.014, 0.01, ""), "PASS");
  EXPECT_EQ(judged(0.014, 0.01, "L2"), "FAIL");
  EXPECT_EQ(judged(0.018, 0.01, "L1"), "FAIL");
  EXPECT_EQ(judged(0.018, 0.01, "L0"), "PASS");
  EXPECT_EQ(judged(NAN, NAN, ""), "FAIL") << "all NaN fails, though the rival agrees";
  EXPECT_EQ(judged(NAN, 0.01, ""), "FAIL");
  EXPECT_EQ(judged(1e-8, 1e-10, "", 1e-6), "FAIL");
  EXPECT_EQ(judged(0.2, 0.5, ""), "PASS");
  EXPECT_THAT([&] { judged(0.5, 0.5, ""); }, FailsWith("computes something else"));
  EXPECT_THAT([&] { judged(0, 0, ""); }, FailsWith("needs a third party"));
  EXPECT_THAT([&] { judged(0, 1, "L3"); }, FailsWith("L0, L1 or L2"));
}

TEST(Standards, CrossCheckTakesInfinityOnlyWhereTheGoldenOverflowsTheOutput) {
  const auto passes = [](double ours, double expected) {
    Evidence evidence = evidence_of(tensor_of(float16, {1, ours}), tensor_of(float64, {1, expected}),
                                    {"cross_check", {}, ""});
    evidence.outputs[0].third_party = tensor_of(float16, {1, NAN});
    return judge(evidence, {}).metrics[0].pass;
  };
  EXPECT_TRUE(passes(INFINITY, 65520));
  EXPECT_FALSE(passes(INFINITY, 65519));
  EXPECT_FALSE(passes(-INFINITY, 65520));
}

std::string chosen(DType dtype, const Tolerance& tolerance, const JudgeSettings& settings) {
  const Tensor ones = tensor_of(dtype, {1, 1});
  return judge(evidence_of(ones, ones, tolerance), settings).metrics[0].standard;
}

TEST(Standards, TheFlagComesBeforeTheCaseAndTheCaseBeforeAuto) {
  EXPECT_EQ(chosen(float32, {}, {}), "auto");
  EXPECT_EQ(chosen(float32, {"", {{"rtol", 0.1}}}, {}), "isclose");
  EXPECT_EQ(chosen(float32, {"stat_rel_err"}, {}), "stat_rel_err");
  EXPECT_EQ(chosen(float32, {"stat_rel_err"}, {"Mixed"}), "mix_tolerance");
  EXPECT_THAT([] { check_standard_name("cosin"); }, FailsWith("did you mean 'cosine'"));
}

TEST(Standards, TtkChoosesByDtype) {
  EXPECT_EQ(chosen(float16, {"", {{"rtol", 0.1}}}, {"", true}), "mix_tolerance");
  EXPECT_EQ(chosen(float16, {"isclose"}, {"cosine", true}), "cosine");
  EXPECT_EQ(chosen(int8, {}, {"close", true}), "binary_equal");
  EXPECT_EQ(chosen(int8, {"quant"}, {"", true}), "quant");
  EXPECT_EQ(chosen(int8, {"quant"}, {"requant", true}), "requant");
  EXPECT_EQ(chosen(complex64, {"binary_equal"}, {"", true}), "isclose");
  EXPECT_EQ(chosen(hifloat8, {}, {"mixed", true}), "requant");
  EXPECT_EQ(chosen(float8_e8m0, {}, {"close", true}), "binary_equal");
  EXPECT_TRUE(ttk_promotes(float16, {}, ""));
  EXPECT_FALSE(ttk_promotes(float16, {}, "close"));
}

TEST(Standards, OnlySomeReadATablesCells) {
  const Evidence evidence = evidence_of(tensor_of(float32, {1.005}), tensor_of(float64, {1}),
                                        combine_tolerances({"", {{"rtol", 0.01}}}, {"", {{"rtol", 0.001}}}));
  EXPECT_TRUE(judge(evidence, {"close"}).findings.empty());
  EXPECT_FALSE(judge(evidence, {"mixed"}).findings.empty());
}

TEST(Judge, ChecksShapeAndDtypeExceptUnderTtksRules) {
  Evidence evidence = evidence_of(tensor_of(float32, {1, 2}), tensor_of(float64, {1, 2}, {2, 1}));
  evidence.outputs[0].expected_dtype = float16;
  EXPECT_EQ(said(judge(evidence, {})),
            "dtype: output 0: its dtype is float32, expected float16\nshape: output 0: its shape is [2], "
            "expected [2, 1]\n");
  EXPECT_THAT(said(judge(evidence, {"", true})), StartsWith("warning"));
  evidence.outputs[0].expected = tensor_of(float64, {1, 2, 3});
  EXPECT_EQ(judge(evidence, {"", true}).metrics[0].precision, "2 vs 3");
  evidence.outputs[0].expected = {};
  EXPECT_THAT([&] { judge(evidence, {}); }, FailsWith("gave nothing for output 0"));
}

TEST(Judge, TheFillFailsEveryStandardEvenWhereNanIsExpected) {
  for (const DType dtype : {float16, float32, boolean, int32}) {
    for (const char* standard : {"auto", "close", "requant"}) {
      const Values values = with(4000, 1, 1, is_floating(dtype) ? NAN : 1);
      Evidence evidence = evidence_of(tensor_of(dtype, values), tensor_of(dtype, values));
      const Fill fill = *(evidence.outputs[0].fill = fill_pattern(dtype));
      EXPECT_TRUE(judge(evidence, {standard}).findings.empty());
      std::memcpy(evidence.outputs[0].actual.data, &fill, size_of(dtype));
      EXPECT_THAT(said(judge(evidence, {standard})),
                  StartsWith("unwritten: output 0: 1 of 4000 elements was never written"));
    }
  }
}

TEST(Judge, WarnsWhenAutoWouldFailWhatAnotherStandardPasses) {
  const Values expected = uniform(1000, 0.5, 1);
  Values actual = expected;
  const auto judged = [&] {
    return said(judge(evidence_of(tensor_of(bfloat16, actual), tensor_of(float64, expected)), {"mixed"}));
  };
  EXPECT_EQ(judged(), "");
  std::fill_n(actual.rbegin(), 9, 0);
  EXPECT_THAT(judged(),
              StartsWith("warning: output 0: it passes mix_tolerance, but auto would fail it: 9 of 1000"));
}

TEST(Judge, WarnsOfWeakCases) {
  const auto judged = [](const Values& values, const std::string& standard,
                         const Values& input = uniform(64, 3, 4)) {
    Evidence evidence = evidence_of(tensor_of(float16, values), tensor_of(float64, values));
    evidence.inputs = {tensor_of(float16, input)};
    return said(judge(evidence, {standard}));
  };
  const Values small = uniform(64, 1e-4, 4e-4);
  EXPECT_EQ(judged(small, "auto"), "");
  EXPECT_THAT(judged(small, "mixed"), HasSubstr("an all-zero output would pass mix_tolerance"));
  EXPECT_THAT(judged(with(64, 0), "auto"), HasSubstr("an all-zero output would pass auto"));
  EXPECT_THAT(judged(small, "auto", small), HasSubstr("a copy of input 0 would pass"));
  EXPECT_THAT(judged(with(64, 1, 40, NAN), "auto"), HasSubstr("40 of its 64 expected values are NaN"));
  EXPECT_THAT(judged(with(64, 6), "auto"), HasSubstr("the reference is 6 nearly everywhere"));
}

}  // namespace
}  // namespace opvet
