#include "judge/measure/pass_kernel.h"

#include <cmath>
#include <cstdint>
#include <string>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "judge/measure/pass_kernel.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which includes this file once for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace opvet::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, 16>;
using Doubles = hn::CappedTag<double, 8>;
using Words = hn::RebindToUnsigned<Floats>;
using Counts = hn::RebindToSigned<Floats>;

HWY_INLINE hn::Vec<Floats> load(const float* from) { return hn::LoadU(Floats(), from); }

HWY_INLINE hn::Vec<Words> load_halves(const void* from) {
  return hn::PromoteTo(
      Words(), hn::LoadU(hn::Rebind<std::uint16_t, Floats>(), static_cast<const std::uint16_t*>(from)));
}

HWY_INLINE hn::Vec<Floats> load(const hwy::bfloat16_t* from) {
  return hn::BitCast(Floats(), hn::ShiftLeft<16>(load_halves(from)));
}

HWY_INLINE hn::Vec<Floats> load(const hwy::float16_t* from) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
  return hn::PromoteTo(Floats(), hn::LoadU(hn::Rebind<hwy::float16_t, Floats>(), from));
#else
  // Highway's own conversion reads NaN and infinity as finite here.
  const Floats floats;
  const auto bits = load_halves(from);
  const auto rest = hn::BitCast(floats, hn::ShiftLeft<13>(hn::And(bits, hn::Set(Words(), 0x7FFF))));
  const auto magnitude = hn::Mul(rest, hn::Set(floats, 0x1p112F));
  const auto special = hn::Ge(magnitude, hn::Set(floats, 65536.0F));
  return hn::CopySignToAbs(hn::IfThenElse(special, hn::Set(floats, INFINITY), magnitude),
                           hn::BitCast(floats, hn::ShiftLeft<16>(bits)));
#endif
}

HWY_INLINE hn::Vec<Doubles> add_widened(hn::Vec<Doubles> sum, hn::Vec<Floats> part) {
  HWY_ALIGN float lanes[16];
  hn::Store(part, Floats(), lanes);
  for (std::size_t i = 0; i < hn::Lanes(Floats()); i += hn::Lanes(Doubles())) {
    sum = hn::Add(sum, hn::PromoteTo(Doubles(), hn::LoadU(hn::Rebind<float, Doubles>(), lanes + i)));
  }
  return sum;
}

template <class Vector>
HWY_INLINE auto total(Vector lanes) {
  return hn::GetLane(hn::SumOfLanes(hn::DFromV<Vector>(), lanes));
}

template <class Vector>
HWY_INLINE auto largest(Vector lanes) {
  return hn::GetLane(hn::MaxOfLanes(hn::DFromV<Vector>(), lanes));
}

template <class Actual, class Expected>
bool floats_of(const Actual* actual, const Expected* expected, std::size_t count,
               const MeasureOptions& options, Measures& block) {
  const Floats floats;
  const std::size_t lanes = hn::Lanes(floats);
  // Rounding must not hide an element that is just outside the tolerance.
  constexpr double kMargin = 1 - 1e-6;
  const auto rtol = hn::Set(floats, static_cast<float>(options.rtol * kMargin));
  auto max_error = hn::Zero(floats), max_relative = max_error, max_expected = max_error,
       max_excess = max_error;
  auto beyond_one = hn::Zero(Counts()), beyond_five = beyond_one;
  auto errors = hn::Zero(Doubles()), squares = errors, products = errors;
  for (std::size_t i = 0; i < count;) {
    // A lane holds 64 terms at most before they move to a double.
    auto some_errors = hn::Zero(floats), some_squares = some_errors, some_products = some_errors;
    for (const std::size_t end = HWY_MIN(count, i + 64 * lanes); i < end; i += lanes) {
      const auto wanted = load(expected + i);
      const auto difference = hn::Sub(load(actual + i), wanted);
      const auto error = hn::Abs(difference);
      const auto magnitude = hn::Abs(wanted);
      const auto relative = hn::Div(error, magnitude);  // Max and Ge both pass over the NaN of 0 / 0.
      some_errors = hn::MulAdd(difference, difference, some_errors);
      some_squares = hn::MulAdd(wanted, wanted, some_squares);
      some_products = hn::MulAdd(difference, wanted, some_products);
      max_error = hn::Max(error, max_error);
      max_expected = hn::Max(magnitude, max_expected);
      max_excess = hn::Max(hn::NegMulAdd(rtol, magnitude, error), max_excess);
      max_relative = hn::Max(relative, max_relative);
      const auto one_if = [&](float limit) HWY_ATTR {
        return hn::BitCast(Counts(), hn::VecFromMask(floats, hn::Ge(relative, hn::Set(floats, limit))));
      };
      beyond_one = hn::Sub(beyond_one, one_if(0.001F));
      beyond_five = hn::Sub(beyond_five, one_if(0.005F));
    }
    errors = add_widened(errors, some_errors);
    squares = add_widened(squares, some_squares);
    products = add_widened(products, some_products);
  }
  block.max_abs_error = largest(max_error);
  block.max_rel_error = largest(max_relative);
  block.max_abs_expected = largest(max_expected);
  block.within_thousandth = total(beyond_one);
  block.within_five_thousandths = total(beyond_five);
  block.sum_squared_error = total(errors);
  block.sum_squared_expected = total(squares);
  // Sums over the difference keep 1 - cosine accurate, which sums over the actual values would not.
  const double product = total(products);
  block.dot = block.sum_squared_expected + product;
  block.sum_squared_actual = block.dot + product + block.sum_squared_error;
  const auto squares_well = [](double value) { return value == 0 || value > 0x1p-50; };
  return std::isfinite(block.sum_squared_actual + block.max_rel_error) &&
         block.sum_squared_error <= block.sum_squared_expected / 4 && squares_well(block.max_abs_error) &&
         squares_well(block.max_abs_expected) && largest(max_excess) <= options.atol * kMargin;
}

template <class Actual>
bool floats_against(const void* actual, DType expected_dtype, DType actual_dtype, const void* expected,
                    std::size_t count, const MeasureOptions& options, Measures& block) {
  const auto* ours = static_cast<const Actual*>(actual);
  if (expected_dtype == DType::float32) {
    return floats_of(ours, static_cast<const float*>(expected), count, options, block);
  }
  return expected_dtype == actual_dtype &&
         floats_of(ours, static_cast<const Actual*>(expected), count, options, block);
}

bool floats_pass(DType actual_dtype, const void* actual, DType expected_dtype, const void* expected,
                 std::size_t count, const MeasureOptions& options, Measures& block) {
  const auto against = actual_dtype == DType::float32    ? floats_against<float>
                       : actual_dtype == DType::float16  ? floats_against<hwy::float16_t>
                       : actual_dtype == DType::bfloat16 ? floats_against<hwy::bfloat16_t>
                                                         : nullptr;
  return against != nullptr && against(actual, expected_dtype, actual_dtype, expected, count, options, block);
}

HWY_INLINE hn::Vec<Doubles> count_if(hn::Mask<Doubles> holds, hn::Vec<Doubles> count) {
  return hn::Add(count, hn::IfThenElseZero(holds, hn::Set(Doubles(), 1)));
}

bool doubles_pass(const double* actual, const double* expected, std::size_t count,
                  const MeasureOptions& options, Measures& block) {
  const Doubles doubles;
  const auto zero = hn::Zero(doubles);
  const auto rtol = hn::Set(doubles, options.rtol), atol = hn::Set(doubles, options.atol);
  const auto floor = hn::Set(doubles, options.relative_floor),
             zero_floor = hn::Set(doubles, options.zero_floor);
  auto max_error = zero, max_relative = zero, max_expected = zero, relatives = zero;
  auto errors = zero, actual_squares = zero, squares = zero, products = zero;
  auto beyond_one = zero, beyond_five = zero, outside = zero;
  for (std::size_t i = 0; i < count; i += hn::Lanes(doubles)) {
    const auto got = hn::LoadU(doubles, actual + i), wanted = hn::LoadU(doubles, expected + i);
    const auto error = hn::Abs(hn::Sub(got, wanted));
    const auto magnitude = hn::Abs(wanted);
    const auto divisor = hn::Add(magnitude, floor);
    const auto relative = hn::IfThenZeroElse(
        hn::Eq(error, zero), hn::Div(error, hn::IfThenElse(hn::Eq(divisor, zero), zero_floor, divisor)));
    errors = hn::MulAdd(error, error, errors);
    actual_squares = hn::MulAdd(got, got, actual_squares);
    squares = hn::MulAdd(wanted, wanted, squares);
    products = hn::MulAdd(got, wanted, products);
    relatives = hn::Add(relatives, relative);
    max_error = hn::Max(error, max_error);
    max_expected = hn::Max(magnitude, max_expected);
    max_relative = hn::Max(relative, max_relative);
    beyond_one = count_if(hn::Ge(relative, hn::Set(doubles, 0.001)), beyond_one);
    beyond_five = count_if(hn::Ge(relative, hn::Set(doubles, 0.005)), beyond_five);
    outside = count_if(hn::Gt(error, hn::Add(atol, hn::Mul(rtol, magnitude))), outside);
  }
  block.max_abs_error = largest(max_error);
  block.max_rel_error = largest(max_relative);
  block.max_abs_expected = largest(max_expected);
  block.sum_rel_error = total(relatives);
  block.sum_squared_error = total(errors);
  block.sum_squared_actual = total(actual_squares);
  block.sum_squared_expected = total(squares);
  block.dot = total(products);
  block.within_thousandth = static_cast<std::int64_t>(total(beyond_one));
  block.within_five_thousandths = static_cast<std::int64_t>(total(beyond_five));
  block.outside = static_cast<std::int64_t>(total(outside));
  return std::isfinite(block.sum_squared_actual + block.sum_squared_expected);
}

void ulps_pass(const double* actual, const double* expected, std::size_t count, const Grid& grid,
               Measures& block) {
  const Doubles doubles;
  const auto zero = hn::Zero(doubles), two = hn::Set(doubles, 2);
  const auto exponent_bits = hn::Set(doubles, INFINITY), highest = hn::Set(doubles, grid.highest);
  const auto relative_step = hn::Set(doubles, grid.relative_step),
             least_step = hn::Set(doubles, grid.least_step);
  auto max_ulps = zero, inexact = zero, halfway = zero, outward = zero, upward = zero, zero_signs = zero;
  for (std::size_t i = 0; i < count; i += hn::Lanes(doubles)) {
    const auto got = hn::LoadU(doubles, actual + i), wanted = hn::LoadU(doubles, expected + i);
    const auto power = hn::And(hn::Min(hn::Abs(wanted), highest), exponent_bits);
    const auto signed_ulps =
        hn::Div(hn::Sub(got, wanted), hn::Max(hn::Mul(power, relative_step), least_step));
    const auto ulps = hn::Abs(signed_ulps);
    const auto cut = hn::CopySignToAbs(hn::Min(ulps, two), signed_ulps);
    max_ulps = hn::Max(ulps, max_ulps);
    upward = hn::Add(upward, cut);
    outward = hn::Add(outward, hn::Xor(cut, hn::And(wanted, hn::SignBit(doubles))));
    inexact = count_if(hn::Gt(ulps, zero), inexact);
    halfway = count_if(hn::Eq(ulps, hn::Set(doubles, 0.5)), halfway);
    const auto signs_differ = hn::Lt(hn::CopySignToAbs(two, hn::Xor(got, wanted)), zero);
    zero_signs = count_if(hn::And(signs_differ, hn::Eq(got, wanted)), zero_signs);
  }
  block.max_ulps = largest(max_ulps);
  block.lean_outward = total(outward);
  block.lean_upward = total(upward);
  block.inexact = static_cast<std::int64_t>(total(inexact));
  block.halfway = static_cast<std::int64_t>(total(halfway));
  block.wrong_zero_signs = static_cast<std::int64_t>(total(zero_signs));
}

const char* target_name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace
}  // namespace opvet::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opvet {

HWY_EXPORT(floats_pass);
HWY_EXPORT(doubles_pass);
HWY_EXPORT(ulps_pass);
HWY_EXPORT(target_name);

bool measure_floats(DType actual_dtype, const void* actual, DType expected_dtype, const void* expected,
                    std::size_t count, const MeasureOptions& options, Measures& block) {
  return HWY_DYNAMIC_DISPATCH(floats_pass)(actual_dtype, actual, expected_dtype, expected, count, options,
                                           block);
}

bool measure_doubles(const double* actual, const double* expected, std::size_t count,
                     const MeasureOptions& options, Measures& block) {
  return HWY_DYNAMIC_DISPATCH(doubles_pass)(actual, expected, count, options, block);
}

void measure_ulps(const double* actual, const double* expected, std::size_t count, const Grid& grid,
                  Measures& block) {
  HWY_DYNAMIC_DISPATCH(ulps_pass)(actual, expected, count, grid, block);
}

std::string instruction_set() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

}  // namespace opvet
#endif
