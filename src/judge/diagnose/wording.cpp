#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "judge/diagnose/diagnose.h"

namespace opvet {
namespace {

std::string band_text(const Places::Band& band, const Shape& shape) {
  const std::int64_t length = band.axis ? shape[*band.axis] : element_count(shape);
  const bool repeats = length < element_count(shape);  // Other axes make many lines of this length.
  const std::string along = band.axis ? fmt::format(" along axis {}", *band.axis) : " in row-major order";
  if (band.size == 1 && repeats && band.axis != shape.size() - 1)
    return fmt::format("only row {} of {}{}", band.first, length, along);
  const std::int64_t width = band.end - band.first;
  const bool periodic = band.period < length;
  const std::string of =
      fmt::format("of {}{} elements{}", periodic || repeats ? "every " : "", band.period, along);
  std::string share;
  const bool short_tail = band.end == length && width < 128 && 8 * width < length;
  if (!periodic && !short_tail && width > 1 && length % width == 0 && band.first % width == 0) {
    share = fmt::format(" (block {} of {}, as if one core's share)", band.first / width + 1, length / width);
  }
  if (band.end == band.period) return fmt::format("the last {} {}{}", width, of, share);
  if (band.first == 0 && 2 * width > band.period) {
    return fmt::format("all but the last {} {}", band.period - width, of);
  }
  if (band.first == 0) return fmt::format("the first {} {}{}", width, of, share);
  if (width == 1) return fmt::format("only index {} {}", band.first, of);
  return fmt::format("only indices {} to {} {}{}", band.first, band.end - 1, of, share);
}

std::string symptom_text(const Symptom& symptom) {
  using enum Symptom::Kind;
  const double amount = symptom.amount;
  switch (symptom.kind) {
    case none: break;
    case all_unwritten: return "the fill pattern is still there";
    case some_unwritten: return fmt::format("{:.0f} of them still hold the fill pattern", amount);
    case nan: return "all are NaN";
    case infinite: return "all are infinite";
    case lost_nan: return "all should be NaN";
    case zero_sign: return "zeros of the wrong sign";
    case zero: return "all are zero";
    case constant: return fmt::format("all are {:.7g}", amount);
    case conjugate: return "they are the conjugates of the expected values";
    case negated: return "they have the wrong sign";
    case factor:
      return fmt::format("a constant factor: they are {:.{}g} times the expected values", amount,
                         std::abs(amount - 1) < 0.01 ? 7 : 4);
    case offset: return fmt::format("a constant offset: they are off by {:+.4g}", amount);
    case transposed:
      return fmt::format("transposed: axes {} and {} are swapped", symptom.axis, symptom.other_axis);
    case shifted:
      return fmt::format("shifted along axis {}: index i holds what belongs at i {} {}", symptom.axis,
                         amount > 0 ? '+' : '-', std::abs(amount));
    case toward_zero: return "all err toward zero";
    case too_low: return "all are too low";
    case too_high: return "all are too high";
  }
  return "";
}

// Enough digits to tell neighbouring values of `shown` apart.
std::string value_text(const Tensor& tensor, std::int64_t flat, double real, double imag, DType shown) {
  if (is_integral(tensor.dtype) && tensor.dtype != DType::boolean) {
    return fmt::format("{:.0f}", load_element(tensor.dtype, tensor.at(flat)));
  }
  const int digits = is_integral(shown) ? 17 : std::min(17, 2 + info(shown).precision * 3 / 10);
  if (is_complex(tensor.dtype)) return fmt::format("{0:.{2}g}{1:+.{2}g}j", real, imag, digits);
  return fmt::format("{:.{}g}", real, digits);
}

}  // namespace

std::string pattern_text(const Diagnosis& diagnosis) {
  std::vector<std::string> places;
  places.reserve(diagnosis.places.bands.size() + 1);
  for (const Places::Band& band : diagnosis.places.bands) places.push_back(band_text(band, diagnosis.shape));
  if (diagnosis.places.border > 0)
    places.push_back(fmt::format("only the border, {} deep, of the last two axes", diagnosis.places.border));
  const bool both = diagnosis.places.found() && diagnosis.symptom.kind != Symptom::Kind::none;
  return fmt::format("{}{}{}", fmt::join(places, ", and "), both ? "; " : "",
                     symptom_text(diagnosis.symptom));
}

std::string count_text(const Diagnosis& diagnosis) {
  const bool one = diagnosis.wrong == 1;
  const std::int64_t elements = element_count(diagnosis.shape);
  const std::string pattern = pattern_text(diagnosis);
  return fmt::format("{} of {} element{} {}{}{}", diagnosis.wrong, elements, elements == 1 ? "" : "s",
                     diagnosis.unwritten == diagnosis.wrong
                         ? (one ? "was never written" : "were never written")
                         : (one ? "is wrong" : "are wrong"),
                     pattern.empty() ? "" : ": ", pattern);
}

std::string summary(const Diagnosis& diagnosis, const PairReader& pairs) {
  const Pair& pair = diagnosis.worst;
  const ErrorPicture::Element& worst = diagnosis.picture.worst.front();
  const Tensor& actual = pairs.actual();
  return fmt::format(
      "{}. {} is {}: got {}, expected {}{}", count_text(diagnosis), diagnosis.wrong == 1 ? "It" : "The worst",
      actual.shape.empty() ? "a scalar" : "at " + shape_text(worst.index),
      value_text(actual, pair.flat, pair.actual, pair.actual_imag, actual.dtype),
      value_text(pairs.expected(), pair.flat, pair.expected, pair.expected_imag, actual.dtype),
      pair.finite() && worst.allowed > 0 ? fmt::format(" (allowed error {:.2g})", worst.allowed) : "");
}

}  // namespace opvet
