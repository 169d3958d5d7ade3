#include "experiment.h"

namespace opvet {
namespace {

using enum DType;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

TEST(Auto, NamesASixteenBitAccumulatorAndAcceptsItOnceDeclared) {
  for (const DType dtype : {float16, bfloat16}) {
    for (const double low : {-1.0, 0.0}) {
      Experiment sum{dtype, uniform(dtype == float16 ? 16 * 1024 : 16 * 256, low, 1), summing(float64), 16};
      EXPECT_EQ(sum.judged(summing(float32)), "");
      const std::string words = "accumulator=" + std::string(name(dtype));
      EXPECT_THAT(sum.judged(summing(dtype)), AllOf(HasSubstr("a 16-bit accumulator"), HasSubstr(words)));
      sum.contract = "intermediates=" + std::string(name(dtype));
      EXPECT_THAT(sum.judged(summing(dtype)), StartsWith("value"));
      sum.contract = words;
      EXPECT_EQ(sum.judged(summing(dtype)), "");
    }
  }
}

TEST(Auto, ANarrowAccumulatorsAllowanceEnds) {
  Experiment sum{float16, uniform(16 << 14, 0, 1), summing(float64), 16, "accumulator=float16"};
  EXPECT_THAT(sum.judged(summing(float16)), HasSubstr("No declaration accepts that"));
  const auto losing = [](double share) {
    return [=](const Values& row) { return Values{sum_in(float64, row) * (1 - share)}; };
  };
  EXPECT_EQ(sum.judged(losing(0.05)), "");
  EXPECT_THAT(sum.judged(losing(0.08)), AllOf(HasSubstr("output 0"), Not(HasSubstr("add `"))));
}

TEST(Auto, IntermediatesExcuseNoCommonFactorAndNoNaN) {
  Experiment softmax{bfloat16, uniform(32 * 256, -2, 2), softmax_in(float64), 32, "intermediates=bfloat16"};
  const auto times = [](double factor) {
    return [=](const Values& row) {
      return mapped(softmax_in(float64)(row), [=](double share) { return factor * share; });
    };
  };
  EXPECT_EQ(softmax.judged(times(1.004)), "");
  EXPECT_THAT(softmax.judged(times(0.985)), StartsWith("bias: output 0: its values are 1.5% too small"));
  Experiment sum{float16, uniform(4 * 256, 100, 200), summing(float64), 4, "intermediates=float16"};
  EXPECT_THAT(sum.judged([](const Values& row) { return Values{row[1] > 150 ? NAN : sum_in(float64, row)}; }),
              StartsWith("nonfinite"));
}

TEST(Auto, ResultsThatRightlyUnderflowShowNoCommonFactor) {
  const auto squares = [](double factor) {
    return [=](const Values& row) { return mapped(row, [=](double x) { return factor * x * x; }); };
  };
  Experiment tiny{float16, uniform(512, 1e-6, 1e-5), squares(1), 1, "intermediates=float16"};
  EXPECT_EQ(tiny.judged(squares(1)), "");
  Experiment few_steps{float16, uniform(512, 2.5e-4, 2.95e-4), squares(1), 1, "intermediates=float16"};
  EXPECT_EQ(few_steps.judged(squares(1)), "");
  Experiment small{float16, uniform(512, 0.01, 0.02), squares(1), 1, "intermediates=float16"};
  EXPECT_THAT(small.judged(squares(0.997)), StartsWith("bias"));
}

TEST(Auto, OneStrayElementGetsNoHintOfANarrowType) {
  Experiment sine{float32, uniform(512, 1, 2), each([](double x) { return std::sin(x); })};
  EXPECT_THAT(sine.judged([&](const Values& row) {
    Values result = sine.reference(row);
    result[77] *= 1.0002;
    return result;
  }),
              AllOf(StartsWith("value"), Not(HasSubstr("add `"))));
}

TEST(Auto, ADeclaredFloat16ExcusesNoNaNFarFromItsRange) {
  for (const char* contract : {"intermediates=float16", "accumulator=float16"}) {
    Experiment sum{float16, uniform(4 * 4096, -2, 2), summing(float64), 4, contract};
    EXPECT_THAT(sum.judged([](const Values&) { return Values{NAN}; }), StartsWith("nonfinite"));
  }
  EXPECT_EQ((Experiment{float16, {6e4, 6e4, -5.9e4}, summing(float64), 1, "accumulator=float16"}.judged(
                summing(float16))),
            "");
}

TEST(Auto, ADeclaredFloat16StillJudgesSmallResults) {
  Experiment softmax{float16, uniform(4 * 4096, -2, 2), softmax_in(float64), 4, "intermediates=float16"};
  EXPECT_THAT(softmax.judged([](const Values& row) {
    return mapped(softmax_in(float64)(row), [](double share) { return 0.9 * share; });
  }),
              StartsWith("value"));
}

TEST(Auto, OffersAndHonoursEachDeclaration) {
  struct Row {
    std::string words;
    Experiment experiment;
    RowFunction kernel;
  };
  const RowFunction half = each([](double x) { return x / 2; });
  const auto cubic = [](DType kept) {
    return each([=](double x) { return round_to(kept, round_to(kept, x * x) * x) - x; });
  };
  const Row rows[] = {
      {"flushes_subnormals", {float32, {1, 2e-38, -1e-40}, half}, each([](double x) {
         return x < 1 ? x * 0 : 0.5;
       })},
      {"flushes_subnormals",
       {float32, {1, 1e-40}, each([](double x) { return x * 1e10; })},
       each([](double x) { return x < 1 ? 0 : 1e10; })},
      {"finite_only",
       {float32, {1, NAN, -INFINITY}, each([](double x) { return std::exp(x); })},
       each([](double) { return M_E; })},
      {"any_zero_sign", {float32, {1, -0.0}, half}, each([](double x) { return std::abs(x / 2); })},
      {"intermediates=float16", {float16, uniform(512, -2, 2), cubic(float64)}, cubic(float16)},
      {"intermediates=bfloat16", {float32, uniform(512, -2, 2), cubic(float64)}, cubic(bfloat16)},
      {"intermediates=float32", {float64, uniform(512, -2, 2), cubic(float64)}, cubic(float32)},
  };
  for (Row row : rows) {
    EXPECT_THAT(row.experiment.judged(row.kernel), HasSubstr("add `" + row.words + "`"));
    row.experiment.contract = row.words;
    EXPECT_EQ(row.experiment.judged(row.kernel), "") << row.words;
    EXPECT_THAT(row.experiment.judged(each([](double) { return 7; })),
                AllOf(HasSubstr("wrong"), Not(HasSubstr("add `"))));
  }
}

TEST(Auto, AnyTieOrderAcceptsOnlyIndicesOfEqualValues) {
  const Values data = {5, 1, 5, 0, 2, 7, 7, 7, 3};
  const auto argmax = [&](const Values& indices, const std::string& contract) {
    Evidence evidence = evidence_of(tensor_of(int64, indices), tensor_of(int64, {0, 2, 0}));
    evidence.inputs = {tensor_of(float32, data, {3, 3})};
    evidence.contract = parse_contract(contract);
    return said(judge(evidence, {}));
  };
  EXPECT_THAT(argmax({2, 2, 1}, ""), HasSubstr("add `any_tie_order`"));
  EXPECT_EQ(argmax({2, 2, 1}, "any_tie_order"), "");
  EXPECT_THAT(argmax({1, 2, 1}, "any_tie_order"), StartsWith("value"));
  EXPECT_THAT(argmax({0, 3, 0}, "any_tie_order"), StartsWith("value"));

  const auto top_two = [&](const Values& indices) {
    const Tensor values = tensor_of(float32, {5, 5, 7, 2, 7, 7}, {3, 2});
    Evidence evidence = evidence_of(values, values);
    evidence.outputs.push_back(
        {tensor_of(int64, indices, {3, 2}), tensor_of(int64, {0, 2, 2, 1, 0, 1}, {3, 2})});
    evidence.inputs = {tensor_of(float32, data, {3, 3})};
    evidence.contract.any_tie_order = true;
    return said(judge(evidence, {}));
  };
  EXPECT_EQ(top_two({2, 0, 2, 1, 1, 0}), "");
  EXPECT_THAT(top_two({0, 0, 2, 1, 0, 1}), StartsWith("value: output 1"));
}

TEST(Auto, RandomOperatorsAreJudgedByTheirDistribution) {
  const auto judged = [](const Values& values) {
    Evidence evidence = evidence_of(tensor_of(float16, values), tensor_of(float64, uniform(20000, 0, 1, 9)));
    evidence.contract.random = true;
    return said(judge(evidence, {}));
  };
  Values values = uniform(20000, 0, 1);
  EXPECT_EQ(judged(values), "");
  EXPECT_THAT(judged(uniform(20000, 0, 0.9)), HasSubstr("not distributed like"));
  values[77] = NAN;
  EXPECT_THAT(judged(values), StartsWith("nonfinite"));
}

}  // namespace
}  // namespace opvet
