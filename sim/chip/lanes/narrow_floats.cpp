// The floats of 8 and 4 bits. They have so few values that a number is encoded by looking it up among them.

#include "chip/lanes/narrow_floats.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "opvet/float16.h"

namespace opvet::sim {
namespace {

constexpr double kInfinite = std::numeric_limits<double>::infinity();
constexpr double kNotANumber = std::numeric_limits<double>::quiet_NaN();

double plain_magnitude(int code, int fraction_bits, int least_exponent) {
  const int field = code >> fraction_bits;
  const int digits = code - (std::max(field - 1, 0) << fraction_bits);
  return std::ldexp(digits, least_exponent + std::max(field - 1, 0) - fraction_bits);
}

// The leading bits of a hifloat8 say how many of the others are its exponent, which has a sign of its own.
double hifloat_magnitude(int code) {
  if (code < 8) return code == 0 ? 0 : std::ldexp(1, code - 23);
  const int exponent_bits = code >= 32 ? (code >> 5) + 1 : code >> 4;
  const int fraction_bits = std::min(3, 5 - exponent_bits);
  int exponent = 0;
  if (exponent_bits > 0) {
    const int lead = 1 << (exponent_bits - 1);
    const int field = code >> fraction_bits;
    exponent = ((field & lead) != 0 ? -1 : 1) * (lead | (field & (lead - 1)));
  }
  const int one = 1 << fraction_bits;
  return std::ldexp(one | (code & (one - 1)), exponent - fraction_bits);
}

struct NarrowFormat {
  static constexpr int kNoCode = -1;
  struct Step {
    double magnitude;
    int code;
  };

  // `overflow` is the code after the largest number: inf, or else NaN.
  template <typename Magnitude>
  NarrowFormat(int sign_bit, int overflow_code, int nan_code, Magnitude magnitude_of)
      : sign(sign_bit), overflow(overflow_code), nan(nan_code) {
    values.fill(kNotANumber);
    for (int code = 0; code < sign; ++code) steps.push_back({magnitude_of(code), code});
    std::ranges::sort(steps, {}, &Step::magnitude);
    const auto past = std::ranges::find(steps, overflow, &Step::code);
    if (past != steps.end()) steps.erase(past + 1, steps.end());
    for (const Step step : steps) {
      values[step.code] = step.code != overflow ? step.magnitude : overflow != nan ? kInfinite : kNotANumber;
      if ((step.code | sign) != nan) values[step.code | sign] = -values[step.code];
    }
  }

  int sign;
  int overflow;
  int nan;
  std::vector<Step> steps;  // In rising order.
  std::array<double, 256> values;
};

const NarrowFormat& narrow_format(Type type) {
  constexpr int kNo = NarrowFormat::kNoCode;
  static const NarrowFormat e4m3(0x80, 0x7f, 0x7f, [](int code) { return plain_magnitude(code, 3, -6); });
  static const NarrowFormat e5m2(0x80, 0x7c, 0x7f, [](int code) { return plain_magnitude(code, 2, -14); });
  static const NarrowFormat hifloat(0x80, 0x6f, 0x80, hifloat_magnitude);
  static const NarrowFormat e2m1(0x8, kNo, kNo, [](int code) { return plain_magnitude(code, 1, 0); });
  static const NarrowFormat e1m2(0x8, kNo, kNo, [](int code) { return plain_magnitude(code, 2, 0); });
  switch (type) {
    case Type::float8_e4m3: return e4m3;
    case Type::float8_e5m2: return e5m2;
    case Type::hifloat8: return hifloat;
    case Type::float4_e2m1: return e2m1;
    default: return e1m2;
  }
}

// An e8m0 is the exponent field of a float, with no sign.
constexpr int kScaleBias = 127;
constexpr std::uint8_t kScaleNan = 0xff;

}  // namespace

float decode_narrow(Type type, std::uint8_t bits) {
  if (type != Type::float8_e8m0) return static_cast<float>(narrow_format(type).values[bits]);
  return static_cast<float>(bits == kScaleNan ? kNotANumber : std::ldexp(1, bits - kScaleBias));
}

std::uint8_t encode_narrow(Type type, double value) {
  return encode_narrow(type, value, type == Type::hifloat8 ? Rounding::nearest_away : Rounding::nearest_even,
                       {});
}

std::uint8_t encode_narrow(Type type, double value, Rounding mode, Saturation saturation, double threshold) {
  if (type == Type::float8_e8m0) {
    return std::isnan(value) ? kScaleNan
                             : std::clamp(std::ilogb(value), -kScaleBias, kScaleBias) + kScaleBias;
  }
  const NarrowFormat& format = narrow_format(type);
  if (std::isnan(value)) {
    const bool is_kept = !saturation.floats || (saturation.keeps_nan && type != Type::hifloat8);
    return is_kept && format.nan != NarrowFormat::kNoCode ? format.nan : 0;
  }
  const bool negative = std::signbit(value);
  const double magnitude = std::fabs(value);
  auto step = std::ranges::upper_bound(format.steps, magnitude, {}, &NarrowFormat::Step::magnitude) - 1;
  if (step + 1 != format.steps.end() && magnitude != step->magnitude) {
    const double rest = (magnitude - step->magnitude) / (step[1].magnitude - step->magnitude);
    // Hybrid rounding is to nearest where the exponent is from -3 to 3.
    const bool is_random = mode == Rounding::hybrid && (magnitude < 0x1p-3 || magnitude >= 0x1p4);
    const Rounding named = mode == Rounding::hybrid ? Rounding::nearest_away : mode;
    step += is_random ? rest >= threshold
                      : rounds_up(named, negative, step->code % 2 != 0, 2 + (rest > 0.5) - (rest < 0.5), 2);
  }
  if (step->code == format.overflow && saturation.floats) --step;
  const int code = step->code | (negative ? format.sign : 0);
  return code == format.nan && step->code == 0 ? 0 : code;  // A hifloat8 has its NaN in place of -0.
}

}  // namespace opvet::sim
