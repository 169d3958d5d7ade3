// The conversions of SIMT threads, and their math functions that the C library lacks.

#include <cmath>
#include <limits>
#include <numbers>

#include "chip/lanes/conversion.h"
#include "chip/lanes/lanes.h"
#include "opvet/chip_threads.h"

namespace opvet::sim {

void convert_in_thread(Element from, const void* value, Element to, void* result, Rounding mode,
                       bool saturates) {
  std::array<std::uint8_t, 8> source = {}, source_undefined = {}, result_undefined = {};
  std::memcpy(source.data(), value, from.bytes);
  Saturation saturation = saturation_of_casts(*running_core, saturates);
  saturation.integers = true;
  convert(Values(from, 1, {source.data(), source_undefined.data()}),
          Values(to, 1, {static_cast<std::uint8_t*>(result), result_undefined.data()}), mode, saturation);
}

double inverse_erfc(double value) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (value == 0 || value == 2) return value == 0 ? kInfinity : -kInfinity;
  if (!(value > 0 && value < 2)) return std::numeric_limits<double>::quiet_NaN();
  if (value > 1) return -inverse_erfc(2 - value);
  // Newton's method on log(erfc), which is concave, from a start above the root.
  double root = std::sqrt(-std::log(value));
  for (int step = 0; step < 8; ++step) {
    root += std::log(std::erfc(root) / value) * scaled_erfc(root) / (2 * std::numbers::inv_sqrtpi);
  }
  return root;
}

double inverse_erf(double value) {
  if (std::abs(value) < 1e-5) return value / (2 * std::numbers::inv_sqrtpi);
  return std::copysign(inverse_erfc(1 - std::abs(value)), value);
}

double scaled_erfc(double value) {
  if (value < 25) return std::exp(value * value) * std::erfc(value);
  const double term = 1 / (2 * value * value);
  return std::numbers::inv_sqrtpi / value * (1 - term + 3 * term * term);
}

double modified_bessel(int order, double value) {
  if (std::isnan(value)) return value;
  const double magnitude = std::abs(value) > 700 ? std::numeric_limits<double>::infinity()
                                                 : std::cyl_bessel_i(order, std::abs(value));
  return order == 1 ? std::copysign(magnitude, value) : magnitude;
}

double sine_of_half_turns(double half_turns) {
  const double reduced = std::remainder(half_turns, 2);
  if (reduced == 0 || std::abs(reduced) == 1) return std::copysign(0, half_turns);
  return std::sin(reduced * std::numbers::pi);
}

}  // namespace opvet::sim
