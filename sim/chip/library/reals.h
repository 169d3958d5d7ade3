#pragma once

// Numbers for the library's formulas: doubles that know whether they came from undefined data.

#include <cmath>
#include <vector>

#include "chip/lanes/numbers.h"

namespace opvet::sim {

struct Real {
  // NOLINTNEXTLINE(google-explicit-constructor): constants mix freely into formulas.
  Real(double number = 0, bool is_undefined = false) : value(number), undefined(is_undefined) {}

  double value;
  bool undefined;
};

inline Real operator+(Real a, Real b) { return {a.value + b.value, a.undefined || b.undefined}; }
inline Real operator-(Real a, Real b) { return {a.value - b.value, a.undefined || b.undefined}; }
inline Real operator*(Real a, Real b) { return {a.value * b.value, a.undefined || b.undefined}; }
inline Real operator/(Real a, Real b) { return {a.value / b.value, a.undefined || b.undefined}; }
inline Real& operator+=(Real& a, Real b) { return a = a + b; }
inline Real exponential(Real a) { return {std::exp(a.value), a.undefined}; }
inline Real square_root(Real a) { return {std::sqrt(a.value), a.undefined}; }
inline Real larger(Real a, Real b) {
  return {a.value > b.value || std::isnan(a.value) ? a.value : b.value, a.undefined || b.undefined};
}
// The device computes in float, so what overflows a float must overflow here too.
inline Real as_float(Real a) { return {static_cast<float>(a.value), a.undefined}; }

using Reals = std::vector<Real>;

Reals reals_of(const Values& values);
// For an integer type, the numbers must be whole and in range.
Values values_of(Element element, const Reals& reals);

}  // namespace opvet::sim
