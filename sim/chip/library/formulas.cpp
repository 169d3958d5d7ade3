#include "chip/library/formulas.h"

#include <cmath>
#include <numbers>

namespace opvet::sim {
namespace {

constexpr double kLargestHalf = 65504;

double sigmoid_of(double x) { return 1 / (1 + std::exp(-x)); }

// The tanh approximation, which is the library's definition.
double gelu_of(double x) { return x * sigmoid_of(1.5957691216057308 * (x + 0.044715 * x * x * x)); }

double faster_gelu_v2_of(double x) {
  const double distance = std::min(std::abs(0.7071 * x), 1.769) - 1.769;
  return x * (std::copysign(0.5 - 0.1444 * distance * distance, x) + 0.5);
}

double digamma_of(double x) {
  if (x == 0) return std::copysign(HUGE_VAL, -x);
  if (x < 0) {
    const double part = x - std::floor(x);
    return part == 0 ? NAN : digamma_of(1 - x) - std::numbers::pi / std::tan(std::numbers::pi * part);
  }
  double sum = 0;
  while (x < 10) sum -= 1 / x++;
  const double z = 1 / (x * x);
  return sum + std::log(x) - 0.5 / x -
         z * (1. / 12 - z * (1. / 120 - z * (1. / 252 - z * (1. / 240 - z / 132))));
}

Whole whole_power(Whole base, Whole exponent, Whole /*unused*/) {
  if (exponent < 0 && base != 1 && base != -1) return 0;
  auto square = static_cast<std::uint64_t>(base);
  std::uint64_t result = 1;
  for (Whole rest = exponent < 0 ? -exponent : exponent; rest > 0; rest /= 2, square *= square) {
    if (rest % 2 == 1) result *= square;
  }
  return result;
}

Formula in_place(Formula formula) {
  formula.works_in_place = true;
  return formula;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define OPVET_FORMULA(Number, expression)                                                         \
  []([[maybe_unused]] Number x, [[maybe_unused]] Number y, [[maybe_unused]] Number z) -> Number { \
    return (expression);                                                                          \
  }
#define OPVET_REAL(expression) OPVET_FORMULA(double, expression)
#define OPVET_ANY(expression) OPVET_FORMULA(double, expression), OPVET_FORMULA(Whole, expression)
// NOLINTEND(bugprone-macro-parentheses)

Formula formula_of(Function function) {
  switch (function) {
    case Function::floor: return {1, OPVET_REAL(std::floor(x))};
    case Function::ceil: return {1, OPVET_REAL(std::ceil(x))};
    case Function::trunc: return {1, OPVET_REAL(std::trunc(x))};
    case Function::round_to_even: return {1, OPVET_REAL(std::nearbyint(x))};
    case Function::fraction: return {1, OPVET_REAL(x - std::trunc(x))};
    case Function::sign: return {1, OPVET_ANY((x > 0) - (x < 0))};
    case Function::sin: return {1, OPVET_REAL(std::sin(x)), nullptr, kLargestHalf};
    case Function::cos: return {1, OPVET_REAL(std::cos(x)), nullptr, kLargestHalf};
    case Function::sin_of_any: return {1, OPVET_REAL(std::sin(x))};
    case Function::cos_of_any: return {1, OPVET_REAL(std::cos(x))};
    case Function::tan: return {1, OPVET_REAL(std::tan(x)), nullptr, kLargestHalf};
    case Function::asin: return {1, OPVET_REAL(std::asin(x))};
    case Function::acos: return {1, OPVET_REAL(std::acos(x))};
    case Function::atan: return {1, OPVET_REAL(std::atan(x))};
    case Function::sinh: return {1, OPVET_REAL(std::sinh(x))};
    case Function::cosh: return {1, OPVET_REAL(std::cosh(x))};
    case Function::tanh: return {1, OPVET_REAL(std::tanh(x))};
    case Function::asinh: return {1, OPVET_REAL(std::asinh(x)), nullptr, kLargestHalf};
    case Function::acosh: return {1, OPVET_REAL(std::acosh(x)), nullptr, kLargestHalf};
    case Function::atanh: return {1, OPVET_REAL(std::atanh(x))};
    case Function::erf: return {1, OPVET_REAL(std::erf(x))};
    case Function::erfc: return {1, OPVET_REAL(std::erfc(x))};
    case Function::exp: return {1, OPVET_REAL(std::exp(x))};
    case Function::log: return {1, OPVET_REAL(std::log(x))};
    case Function::log2: return {1, OPVET_REAL(std::log2(x))};
    case Function::log10: return {1, OPVET_REAL(std::log10(x))};
    case Function::lgamma: return {1, OPVET_REAL(std::lgamma(x))};
    case Function::digamma: return {1, OPVET_REAL(digamma_of(x))};
    case Function::sigmoid: return {1, OPVET_REAL(sigmoid_of(x))};
    case Function::silu: return {1, OPVET_REAL(x * sigmoid_of(x))};
    case Function::gelu: return in_place({1, OPVET_REAL(gelu_of(x))});
    case Function::faster_gelu: return in_place({1, OPVET_REAL(x * sigmoid_of(1.702 * x))});
    case Function::faster_gelu_v2: return in_place({1, OPVET_REAL(faster_gelu_v2_of(x))});
    case Function::is_nan: return {1, OPVET_REAL(std::isnan(x))};
    case Function::is_inf: return {1, OPVET_REAL(std::isinf(x))};
    case Function::is_finite: return {1, OPVET_REAL(std::isfinite(x))};
    case Function::logical_not: return {1, OPVET_ANY(x == 0)};
    case Function::logical_and: return {2, OPVET_ANY(x != 0 && y != 0)};
    case Function::logical_or: return {2, OPVET_ANY(x != 0 || y != 0)};
    case Function::logical_xor: return {2, OPVET_ANY((x != 0) != (y != 0))};
    case Function::power: return {2, OPVET_REAL(std::pow(x, y)), whole_power};
    case Function::fmod: return {2, OPVET_REAL(std::fmod(x, y))};
    case Function::hypot: return {2, OPVET_REAL(std::hypot(x, y))};
    case Function::at_most: return {2, OPVET_ANY(x > y ? y : x)};
    case Function::at_least: return {2, OPVET_ANY(x < y ? y : x)};
    case Function::swish: return {2, OPVET_REAL(x * sigmoid_of(y * x))};
    case Function::geglu: return {2, OPVET_REAL(x * gelu_of(y))};
    case Function::reglu: return {2, OPVET_REAL(x * (y < 0 ? 0 : y))};
    case Function::swiglu: return {3, OPVET_REAL(x * y * sigmoid_of(z * y))};
    case Function::clamp: return {3, OPVET_ANY(std::min(std::max(x, y), z))};
    case Function::multiply_add: return {3, OPVET_REAL(std::fma(x, y, z))};
  }
  __builtin_unreachable();
}

#undef OPVET_ANY
#undef OPVET_REAL
#undef OPVET_FORMULA

}  // namespace opvet::sim
