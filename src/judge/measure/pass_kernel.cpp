#include "judge/measure/pass_kernel.h"

#include <cmath>
#include <cstdint>
#include <string>
#include <utility>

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

template <class Mask, class Vector>
HWY_INLINE Vector count_if(Mask holds, Vector count) {
  return hn::Add(count, hn::IfThenElseZero(holds, hn::Set(hn::DFromV<Vector>(), 1)));
}

// One vector of expected values, and of the actual ones' differences from them.
struct Differences {
  hn::Vec<Floats> wanted;
  hn::Vec<Floats> difference;
};

template <class Expected>
HWY_INLINE Differences differences(hn::Vec<Floats> got, const Expected* expected) {
  const auto wanted = load(expected);
  return {wanted, hn::Sub(got, wanted)};
}

#if HWY_TARGET != HWY_SCALAR
// Expected values are cut to float32, since rounding could take one to the next power of two.
HWY_INLINE Differences differences(hn::Vec<Floats> got, const double* expected) {
  const hn::Half<Floats> half;
  const hn::Rebind<double, decltype(half)> doubles;
  const auto low = hn::LoadU(doubles, expected), high = hn::LoadU(doubles, expected + hn::Lanes(doubles));
  const auto narrowed = [&](auto of_high, auto of_low) HWY_ATTR {
    return hn::Combine(Floats(), hn::DemoteTo(half, of_high), hn::DemoteTo(half, of_low));
  };
  const auto kept_bits = hn::Set(doubles, -0x1.fffffep1023), infinity = hn::Set(doubles, INFINITY);
  const auto cut = [&](auto value) HWY_ATTR { return hn::And(value, hn::Or(kept_bits, infinity)); };
  // What float32 would take for zero becomes its least normal value, which the caller refuses.
  const auto lifted = [&](auto value) HWY_ATTR {
    const auto size = hn::Max(hn::Abs(cut(value)), hn::Set(doubles, 0x1p-126));
    return hn::IfThenElse(hn::Eq(value, hn::Zero(doubles)), value, hn::CopySignToAbs(size, value));
  };
  const auto wanted = narrowed(lifted(high), lifted(low));
  return {wanted, narrowed(hn::Sub(hn::PromoteTo(doubles, hn::UpperHalf(half, got)), high),
                           hn::Sub(hn::PromoteTo(doubles, hn::LowerHalf(half, got)), low))};
}
#endif

// The counts of MeasureOptions::in_ulps.
template <class Tag>
struct UlpCounts {
  using Vector = hn::Vec<Tag>;

  HWY_INLINE static Vector ulp_of(Vector wanted, const Grid& grid) {
    const auto set = [](double value)
                         HWY_ATTR { return hn::Set(Tag(), static_cast<hn::TFromD<Tag>>(value)); };
    const auto power = hn::And(hn::Min(hn::Abs(wanted), set(grid.highest)), set(INFINITY));
    return hn::Max(hn::Mul(power, set(grid.relative_step)), set(grid.least_step));
  }

  HWY_INLINE void add(Vector got, Vector wanted, Vector difference, const Grid& grid) {
    const Tag tag;
    const auto zero = hn::Zero(tag), two = hn::Set(tag, 2);
    const auto signed_ulps = hn::Div(difference, ulp_of(wanted, grid));
    const auto ulps = hn::Abs(signed_ulps);
    const auto cut = hn::CopySignToAbs(hn::Min(ulps, two), signed_ulps);
    most = hn::Max(ulps, most);
    upward = hn::Add(upward, cut);
    outward = hn::Add(outward, hn::Xor(cut, hn::And(wanted, hn::SignBit(tag))));
    inexact = count_if(hn::Gt(ulps, zero), inexact);
    halfway = count_if(hn::Eq(ulps, hn::Set(tag, 0.5)), halfway);
    const auto signs_differ = hn::Lt(hn::CopySignToAbs(two, hn::Xor(got, wanted)), zero);
    zero_signs = count_if(hn::And(signs_differ, hn::Eq(difference, zero)), zero_signs);
  }

  HWY_INLINE void write(Measures& block) const {
    block.max_ulps = largest(most);
    block.lean_outward = total(outward);
    block.lean_upward = total(upward);
    block.inexact = static_cast<std::int64_t>(total(inexact));
    block.halfway = static_cast<std::int64_t>(total(halfway));
    block.wrong_zero_signs = static_cast<std::int64_t>(total(zero_signs));
  }

  Vector most, inexact, halfway, outward, upward, zero_signs;
};

template <class Tag>
HWY_INLINE UlpCounts<Tag> no_ulp_counts(Tag tag) {
  const auto zero = hn::Zero(tag);
  return {zero, zero, zero, zero, zero, zero};
}

template <bool InUlps, class Actual, class Expected>
bool floats_of(const Actual* actual, const Expected* expected, std::size_t count,
               const MeasureOptions& options, const Grid grid, Measures& block) {
  const Floats floats;
  const std::size_t lanes = hn::Lanes(floats);
  // Rounding must not hide an element that is just outside the tolerance.
  constexpr double kMargin = 1 - 1e-6;
  const auto rtol = hn::Set(floats, static_cast<float>(options.rtol * kMargin));
  auto max_error = hn::Zero(floats), max_relative = max_error, max_expected = max_error,
       max_excess = max_error;
  auto beyond_one = hn::Zero(Counts()), beyond_five = beyond_one;
  auto errors = hn::Zero(Doubles()), squares = errors, products = errors;
  auto counts = no_ulp_counts(floats);
  auto least_expected = hn::Set(floats, 1);
  for (std::size_t i = 0; i < count;) {
    // A lane holds 64 terms at most before they move to a double.
    auto some_errors = hn::Zero(floats), some_squares = some_errors, some_products = some_errors;
    for (const std::size_t end = HWY_MIN(count, i + 64 * lanes); i < end; i += lanes) {
      const auto got = load(actual + i);
      const Differences pair = differences(got, expected + i);
      const auto wanted = pair.wanted, difference = pair.difference;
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
      if constexpr (InUlps) {
        counts.add(got, wanted, difference, grid);
        least_expected = hn::IfThenElse(hn::Eq(magnitude, hn::Zero(floats)), least_expected,
                                        hn::Min(magnitude, least_expected));
      }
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
  if constexpr (InUlps) {
    counts.write(block);
    // The least errors of smaller values are below float32's range.
    if (largest(hn::Neg(least_expected)) > -0x1p-70 || !std::isfinite(block.max_ulps)) return false;
  }
  const auto squares_well = [](double value) { return value == 0 || value > 0x1p-50; };
  return std::isfinite(block.sum_squared_actual + block.max_rel_error) &&
         block.sum_squared_error <= block.sum_squared_expected / 4 && squares_well(block.max_abs_error) &&
         squares_well(block.max_abs_expected) && largest(max_excess) <= options.atol * kMargin;
}

template <class Actual>
bool floats_against(const void* actual, DType expected_dtype, DType actual_dtype, const void* expected,
                    std::size_t count, const MeasureOptions& options, Measures& block) {
  const auto* ours = static_cast<const Actual*>(actual);
  const auto against = [&](const auto* theirs) HWY_ATTR {
    return options.in_ulps ? floats_of<true>(ours, theirs, count, options, Grid(actual_dtype), block)
                           : floats_of<false>(ours, theirs, count, options, Grid(actual_dtype), block);
  };
#if HWY_TARGET != HWY_SCALAR
  if (expected_dtype == DType::float64)
    return floats_of<true>(ours, static_cast<const double*>(expected), count, options, Grid(actual_dtype),
                           block);
#endif
  if (expected_dtype == DType::float32) return against(static_cast<const float*>(expected));
  return expected_dtype == actual_dtype && against(static_cast<const Actual*>(expected));
}

bool floats_pass(DType actual_dtype, const void* actual, DType expected_dtype, const void* expected,
                 std::size_t count, const MeasureOptions& options, Measures& block) {
  const auto against = actual_dtype == DType::float32    ? floats_against<float>
                       : actual_dtype == DType::float16  ? floats_against<hwy::float16_t>
                       : actual_dtype == DType::bfloat16 ? floats_against<hwy::bfloat16_t>
                                                         : nullptr;
  return against != nullptr && against(actual, expected_dtype, actual_dtype, expected, count, options, block);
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
  auto counts = no_ulp_counts(doubles);
  for (std::size_t i = 0; i < count; i += hn::Lanes(doubles)) {
    const auto got = hn::LoadU(doubles, actual + i), wanted = hn::LoadU(doubles, expected + i);
    counts.add(got, wanted, hn::Sub(got, wanted), grid);
  }
  counts.write(block);
}

HWY_INLINE std::uint64_t bits_of(hn::Mask<Doubles> mask) {
  std::uint8_t bytes[8];
  hn::StoreMaskBits(Doubles(), mask, bytes);
  return bytes[0];
}

bool sift_pass(const double* actual, const double* expected, const double* extras, const LinearTerms terms,
               const Grid grid, double notable_excess, Sieve::Bits& wrong, Sieve::Bits& notable) {
  const Doubles doubles;
  const auto set = [&](double value) HWY_ATTR { return hn::Set(doubles, value); };
  auto settled = hn::Eq(set(0), set(0));
  for (std::size_t word = 0; word < wrong.size(); ++word) {
    std::uint64_t wrong_bits = 0, notable_bits = 0;
    for (std::size_t bit = 0; bit < 64; bit += hn::Lanes(doubles)) {
      const std::size_t i = 64 * word + bit;
      const auto wanted = hn::Load(doubles, expected + i), magnitude = hn::Abs(wanted);
      const auto error = hn::Abs(hn::Sub(hn::Load(doubles, actual + i), wanted));
      auto allowed = hn::Add(set(terms.least), hn::Mul(set(terms.rtol), magnitude));
      if (extras != nullptr) {
        const auto extra = hn::Max(hn::Mul(set(terms.least_extra), magnitude), hn::Load(doubles, extras + i));
        allowed =
            hn::MulAdd(set(terms.ulps), UlpCounts<Doubles>::ulp_of(wanted, grid), hn::Add(allowed, extra));
      }
      const auto is_wrong = hn::Gt(error, hn::Add(allowed, set(terms.slack)));
      const auto is_finite = hn::Lt(hn::Add(error, allowed), set(INFINITY));
      settled = hn::And(settled, hn::And(is_finite, hn::Or(is_wrong, hn::Le(error, allowed))));
      const auto unit = hn::IfThenElse(hn::Gt(allowed, set(0)), allowed, set(1));
      wrong_bits |= bits_of(is_wrong) << bit;
      notable_bits |= bits_of(hn::Gt(error, hn::Mul(unit, set(notable_excess)))) << bit;
    }
    wrong[word] = wrong_bits;
    notable[word] = wrong_bits & notable_bits;
  }
  return hn::AllTrue(doubles, settled);
}

void histogram_pass(const double* actual, const double* expected, const Grid grid, UlpHistogram& histogram) {
  const Doubles doubles;
  const hn::Rebind<float, Doubles> narrow;
  const hn::RebindToUnsigned<Doubles> words;
  HWY_ALIGN float ulps[Sieve::kLength];
  for (std::size_t i = 0; i < Sieve::kLength; i += hn::Lanes(doubles)) {
    const auto wanted = hn::Load(doubles, expected + i);
    const auto error = hn::Abs(hn::Sub(hn::Load(doubles, actual + i), wanted));
    const auto in_ulps = hn::Div(error, UlpCounts<Doubles>::ulp_of(wanted, grid));
    // The next power of two is what counts, and float32 holds it.
    const auto bits =
        hn::BitCast(words, hn::Min(hn::Max(in_ulps, hn::Set(doubles, 0.5)), hn::Set(doubles, 0x1p30)));
    const auto raised = hn::BitCast(doubles, hn::Add(bits, hn::Set(words, (1ULL << 52) - 1)));
    hn::Store(hn::DemoteTo(narrow, hn::And(raised, hn::Set(doubles, INFINITY))), narrow, ulps + i);
  }
  std::int64_t left = Sieve::kLength;
  for (int bucket = 0; bucket + 1 < kHistogramBuckets && left > 0; ++bucket) {
    const auto end = hn::Set(Floats(), static_cast<float>(1 << bucket) / 2);
    std::int64_t beyond = 0;
    for (std::size_t i = 0; i < Sieve::kLength; i += hn::Lanes(Floats()))
      beyond += static_cast<std::int64_t>(hn::CountTrue(Floats(), hn::Gt(hn::Load(Floats(), ulps + i), end)));
    histogram[bucket] += std::exchange(left, beyond) - beyond;
  }
  histogram.back() += left;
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
HWY_EXPORT(sift_pass);
HWY_EXPORT(histogram_pass);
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

bool sift_values(const double* actual, const double* expected, const double* extras, const LinearTerms& terms,
                 const Grid& grid, double notable_excess, Sieve::Bits& wrong, Sieve::Bits& notable) {
  return HWY_DYNAMIC_DISPATCH(sift_pass)(actual, expected, extras, terms, grid, notable_excess, wrong,
                                         notable);
}

void count_ulps(const double* actual, const double* expected, const Grid& grid, UlpHistogram& histogram) {
  HWY_DYNAMIC_DISPATCH(histogram_pass)(actual, expected, grid, histogram);
}

std::string instruction_set() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

}  // namespace opvet
#endif
