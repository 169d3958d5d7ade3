#include "judge/measure/measure.h"

#include <hwy/targets.h>
#include <rapidcheck.h>

#include <algorithm>
#include <cstring>

#include "judge/auto/noise_kernel.h"
#include "trials.h"

namespace opvet {
namespace {

// What measure() promises, written plainly.
Measures plain_measures(const Tensor& actual, const Tensor& expected, const MeasureOptions& options) {
  Measures plain;
  plain.elements = actual.elements();
  const Values ours = values_of(actual);
  const Values theirs = values_of(expected);
  for (std::size_t i = 0; i < ours.size(); ++i) {
    const double got = ours[i];
    const double wanted = theirs[i];
    plain.actual_nonfinite += !std::isfinite(got);
    plain.expected_nonfinite += !std::isfinite(wanted);
    if (!std::isfinite(got) || !std::isfinite(wanted)) {
      plain.nonfinite_mismatches += got != wanted && !(std::isnan(got) && std::isnan(wanted));
      continue;
    }
    const double error = std::abs(got - wanted);
    const double divisor = std::abs(wanted) + options.relative_floor;
    const double relative = error == 0 ? 0 : error / (divisor == 0 ? options.zero_floor : divisor);
    if (plain.finite_pairs++ == 0 || error > plain.max_abs_error)
      plain.expected_at_max_error = std::abs(wanted);
    plain.max_abs_error = std::max(plain.max_abs_error, error);
    plain.max_rel_error = std::max(plain.max_rel_error, relative);
    plain.max_abs_expected = std::max(plain.max_abs_expected, std::abs(wanted));
    plain.sum_rel_error += relative;
    plain.sum_squared_error += error * error;
    plain.sum_squared_actual += got * got;
    plain.sum_squared_expected += wanted * wanted;
    plain.dot += got * wanted;
    plain.within_thousandth += relative < 0.001;
    plain.within_five_thousandths += relative < 0.005;
    plain.outside += error > options.atol + options.rtol * std::abs(wanted);
    if (!options.in_ulps) continue;
    const double ulps = (got - wanted) / (is_floating(actual.dtype) ? ulp(actual.dtype, wanted) : 1);
    plain.max_ulps = std::max(plain.max_ulps, std::abs(ulps));
    plain.inexact += ulps != 0;
    plain.halfway += std::abs(ulps) == 0.5;
    plain.lean_upward += std::clamp(ulps, -2.0, 2.0);
    plain.lean_outward += std::clamp(std::signbit(wanted) ? -ulps : ulps, -2.0, 2.0);
    plain.wrong_zero_signs += error == 0 && std::signbit(got) != std::signbit(wanted);
  }
  return plain;
}

void assert_same(const Measures& fused, const Measures& plain, const MeasureOptions& options) {
  using M = Measures;
  for (const auto count : {&M::elements, &M::finite_pairs, &M::actual_nonfinite, &M::expected_nonfinite,
                           &M::nonfinite_mismatches, &M::outside, &M::inexact, &M::halfway,
                           &M::wrong_zero_signs, &M::within_thousandth, &M::within_five_thousandths}) {
    RC_ASSERT((fused.*count) == (plain.*count));
  }
  const auto near = [](double left, double right, double scale) {
    return left == right || std::abs(left - right) <= 1e-6 * scale;
  };
  for (const auto number : {&M::max_abs_error, &M::max_rel_error, &M::max_abs_expected, &M::max_ulps,
                            &M::sum_squared_error, &M::sum_squared_actual, &M::sum_squared_expected}) {
    RC_ASSERT(near(fused.*number, plain.*number, plain.*number));
  }
  RC_ASSERT(near(fused.dot, plain.dot, plain.sum_squared_actual + plain.sum_squared_expected));
  RC_ASSERT(near(fused.lean_upward, plain.lean_upward, static_cast<double>(plain.inexact)));
  RC_ASSERT(near(fused.lean_outward, plain.lean_outward, static_cast<double>(plain.inexact)));
  if (!options.detailed) return;
  RC_ASSERT(near(fused.sum_rel_error, plain.sum_rel_error, plain.sum_rel_error));
  RC_ASSERT(fused.expected_at_max_error == plain.expected_at_max_error);
}

// The same values, every `step`th element of a larger buffer.
Tensor stepped(const Tensor& dense, std::int64_t step) {
  Tensor view = Tensor::allocate(dense.dtype, {dense.elements() * step + 1});
  view.shape = dense.shape;
  view.strides = {step};
  copy_elements(dense, view);
  return view;
}

template <class Item>
Item one_of(const std::vector<Item>& items) {
  return items[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, items.size()))];
}

void agrees_with_plain_loop() {
  using enum DType;
  const auto [ours, theirs] = one_of<std::pair<DType, DType>>({{float32, float32},
                                                               {float16, float16},
                                                               {bfloat16, bfloat16},
                                                               {float16, float32},
                                                               {bfloat16, float32},
                                                               {float32, float64},
                                                               {float16, float64},
                                                               {float64, float64},
                                                               {float32, float16},
                                                               {float8_e4m3fn, float32},
                                                               {hifloat8, float64},
                                                               {int8, int32},
                                                               {int64, int64}});
  const auto count = one_of<std::int64_t>({0, 1, 63, 2047, 2048, 2049, 4096, 6200});
  const double scale = one_of<double>({1, 1, 1, 100, 1e-6, 1e-30, 1e30});
  const double spread = one_of<double>({0, 1e-4, 1e-2, 3});
  Values expected = uniform(count, -scale, scale, *rc::gen::arbitrary<std::uint64_t>());
  Values actual = uniform(count, 1 - spread, 1 + spread, 7);
  for (std::int64_t i = 0; i < count; ++i) actual[i] *= expected[i];
  for (int planted = count == 0 ? 0 : one_of<int>({0, 0, 1, 6}); planted > 0; --planted) {
    const std::size_t at = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, count));
    actual[at] = one_of<double>({NAN, INFINITY, -INFINITY, 0, -0.0, 1, 6e-8, actual[at]});
    expected[at] = one_of<double>({NAN, INFINITY, 0, actual[at], expected[at], expected[at]});
  }
  const auto options = one_of<MeasureOptions>({{},
                                               {.zero_floor = 1e-7},
                                               {.atol = 1e-5, .rtol = 0.02},
                                               {.atol = 0},
                                               {.relative_floor = 1e-7, .detailed = true},
                                               {.in_ulps = true}});
  const Tensor left = stepped(tensor_of(ours, actual), one_of<std::int64_t>({1, 1, 3}));
  const Tensor right = stepped(tensor_of(theirs, expected), one_of<std::int64_t>({1, 1, 2}));
  assert_same(measure(left, right, options), plain_measures(left, right, options), options);
}

void on_every_instruction_set(const std::function<void()>& test) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    SCOPED_TRACE(hwy::TargetName(target));
    EXPECT_EQ(instruction_set(), hwy::TargetName(target));
    test();
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Measure, AgreesWithAPlainLoopOnEveryInstructionSet) {
  on_every_instruction_set([] {
    EXPECT_TRUE(rc::check([] {
      for (int repeat = 0; repeat < 3; ++repeat) agrees_with_plain_loop();
    }));
  });
}

TEST(Measure, ReadsEverySixteenBitPatternOnEveryInstructionSet) {
  for (const DType dtype : {DType::float16, DType::bfloat16}) {
    const Tensor all = Tensor::allocate(dtype, {65536});
    for (int bits = 0; bits < 65536; ++bits) all.as<std::uint16_t>()[bits] = bits;
    const Tensor wide = cast(all, DType::float32);
    on_every_instruction_set([&] {
      const Measures measures = measure(all, wide);
      EXPECT_EQ(measures.max_abs_error, 0);
      EXPECT_EQ(measures.nonfinite_mismatches, 0);
      EXPECT_EQ(measure(all, all).actual_nonfinite, dtype == DType::float16 ? 2048 : 256);
    });
  }
}

TEST(Noise, NudgesOnlyFiniteValuesOnEveryInstructionSet) {
  const Values given = {8, -8, 0, INFINITY, -0.5, 0.5, -INFINITY, 4, -16, 0, 0.25};
  const Values shares(given.size(), -0.5);
  on_every_instruction_set([&] {
    Values values = given;
    nudge_values(values, shares.data(), 0.25, 1);
    EXPECT_EQ(values, (Values{7, -7, 0, INFINITY, -0.375, 0.375, -INFINITY, 3.5, -14, 0, 0.125}));
    values[2] = values[9] = NAN;
    EXPECT_EQ(largest_finite(values), 14);
    EXPECT_EQ(largest_finite(std::span(values).first(8)), 7);
  });
}

TEST(Measure, GivesTheSameBitsOnAnyThreadCount) {
  const Tensor actual = tensor_of(DType::float32, uniform(1'600'000, 1, 1.1, 1));
  const Tensor expected = tensor_of(DType::float32, uniform(1'600'000, 1, 1.1, 2));
  const Measures one = measure(actual, expected, {.threads = 1});
  const Measures three = measure(actual, expected, {.threads = 3});
  EXPECT_EQ(one.dot, three.dot);
  EXPECT_EQ(one.sum_squared_error, three.sum_squared_error);
  EXPECT_EQ(three.elements, 1'600'000);
}

TEST(Measure, PairsTheElementsOfTransposedViews) {
  const auto transposed = [](const Values& values) {
    Tensor tensor = tensor_of(DType::float32, values, {3, 2});
    tensor.strides = {1, 3};
    return tensor;
  };
  EXPECT_EQ(measure(transposed({1, 2, 3, 4, 5, 6}), transposed({1, 2, 3, 4, 5, 9})).sum_squared_error, 9);
  EXPECT_EQ(measure(transposed({1, 2, 3, 4, 5, 6}), tensor_of(DType::float32, {1, 4, 2, 5, 3, 6}, {3, 2}))
                .max_abs_error,
            0);
}

TEST(Measure, TellsNeighbouringWideIntegersApart) {
  const std::int64_t ours[] = {(std::int64_t{1} << 62) + 1, 5};
  const std::int64_t theirs[] = {std::int64_t{1} << 62, 5};
  const Tensor actual = Tensor::borrow(DType::int64, {2}, ours);
  const Tensor expected = Tensor::borrow(DType::int64, {2}, theirs);
  EXPECT_EQ(measure(actual, expected).max_abs_error, 1);
  EXPECT_THAT(said(judge(evidence_of(actual, expected), {})),
              testing::HasSubstr("got 4611686018427387905, expected 4611686018427387904"));
}

TEST(Measure, TakesTheModulusOfComplexErrors) {
  const Measures measures =
      measure(tensor_of(DType::complex64, {4, 6}), tensor_of(DType::complex128, {1, 2}));
  EXPECT_EQ(measures.max_abs_error, 5);
  EXPECT_EQ(measures.dot, 16);
}

}  // namespace
}  // namespace opvet
