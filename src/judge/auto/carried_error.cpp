#include "judge/auto/carried_error.h"

#include <algorithm>
#include <cmath>

namespace opvet {
namespace {

// How much a correct call may magnify the errors of its inputs.
constexpr double kGrowth = 8;
constexpr double kSpikeGrowth = 12;
// Rounding errors point every way, so a common factor is suspect much sooner than their size is.
constexpr double kGainGrowth = 3;
constexpr std::int64_t kFewestForGain = 48;
// A column that is nearly constant repeats one error, which a cube then triples.
constexpr double kColumnGrowth = 4;

bool is_zero_in_theory(const Distance& distance, double elements, const DataError& terms) {
  return distance.scale * std::sqrt(elements) < terms.norm / 50;
}

}  // namespace

void ErrorLevels::include(const ErrorLevels& other) {
  level = std::max(level, other.level);
  spike = std::max(spike, other.spike);
  gain = std::max(gain, other.gain);
}

void ErrorLevels::include(const Distance& distance, std::int64_t elements) {
  include({distance.level(), std::max(distance.spike, distance.level()),
           elements < kFewestForGain ? distance.level() : std::abs(distance.gain)});
}

// The share of elements that cross a jump is about the relative error, and each is then wholly different.
ErrorLevels ErrorLevels::across_jump() const { return {std::sqrt(level), INFINITY, gain + level}; }

bool ErrorLevels::explain_anything() const { return kGrowth * level >= 1; }

double working_rounding(double unit_roundoff, bool only_statistics) {
  // Long sums in float32 and float64 lose more than one rounding, since nothing wider holds them.
  const double rounding = unit_roundoff <= 0x1p-24 ? 16 * unit_roundoff : unit_roundoff;
  return only_statistics ? std::max(rounding, 0x1p-18) : rounding;
}

std::optional<Excess> find_excess(const Distance& distance, std::int64_t elements, const ErrorLevels& given,
                                  double rounding, bool cancels, double column_gain) {
  const double gain = std::abs(distance.gain);
  const bool mostly_gain =
      gain > 0.8 * distance.typical && elements >= kFewestForGain && distance.overall > gain / 2;
  if (mostly_gain && gain > kGainGrowth * given.gain + given.level + 1.5 * rounding) return Excess::gain;
  const double explained = given.level + rounding;
  // A few elements can all be small by chance.
  const double allowed = kGrowth * (elements < 8 ? 3 : 1) * explained;
  if (!cancels && distance.overall > allowed) return Excess::overall;
  if (!cancels && distance.spike > std::max(kSpikeGrowth * (given.spike + rounding), 3 * allowed))
    return Excess::spike;
  // A factor that the call only passes on shows, at half its size or more, in the worst element of an input.
  if (column_gain > std::max(kColumnGrowth * explained, 2 * given.spike + rounding))
    return Excess::column_gain;
  return std::nullopt;
}

bool exceeds_harmless(const Distance& distance, const ErrorLevels& harmless, double rounding) {
  return distance.nonfinite > 0 || distance.overall > 3 * harmless.level + rounding ||
         distance.spike > 4 * (harmless.spike + rounding);
}

bool cancellation_explains(const Distance& distance, double elements, const DataError& data,
                           bool is_gradient) {
  double allowed = 2 * data.absolute;
  // A weight's gradient multiplies each incoming column by every column of the forward input.
  if (is_gradient && elements != data.elements)
    allowed *= std::max(1.0, data.forward_scale * std::sqrt(elements / data.width));
  // In such a sum, as in the gradient of a bias before a normalisation, all is error.
  if (is_zero_in_theory(distance, elements, data))
    allowed *= std::sqrt(std::max(1.0, data.elements / elements));
  return distance.absolute <= allowed;
}

bool is_vanishing_gradient(const Distance& distance, double elements, const DataError& largest) {
  return distance.nonfinite == 0 && distance.absolute <= kGrowth * largest.absolute &&
         is_zero_in_theory(distance, elements, largest);
}

}  // namespace opvet
