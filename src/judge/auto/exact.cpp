#include "judge/auto/exact.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "judge/rerun.h"

namespace opvet {
namespace {

// Exact in every float of 16 bits or more. No sum, product or mean of two different ones is among them.
constexpr double kMarkers[] = {1.3203125, -2.703125, 0.37109375, -0.8515625, 5.90625, -4.15625, 3.484375};

bool suggests_selection(const Subject& subject) {
  std::optional<double> missed;
  int seen = 0;
  const bool representable = subject.pairs().all([&](const Pair& pair) {
    if (!pair.finite()) return true;
    if (!missed && pair.error > 0) missed = pair.magnitude;
    return ++seen > 64 || round_to(subject.actual.dtype, pair.expected) == pair.expected;
  });
  if (!representable || !missed) return false;
  return *missed == std::floor(*missed) ||
         any_input_value(subject.evidence, [&](DType, double value) { return std::abs(value) == *missed; });
}

}  // namespace

bool is_cast(const Subject& subject) {
  const DType dtype = subject.actual.dtype;
  const Tensors& inputs = subject.evidence.inputs;
  return std::any_of(inputs.begin(), inputs.end(), [&](const Tensor& input) {
    return input.present() && input.dtype != dtype && input.elements() == subject.actual.elements() &&
           PairReader(subject.output.expected, input).all([&](const Pair& pair) {
             return rounds_to_actual(pair, subject.output.expected.dtype) || rounds_to_actual(pair, dtype);
           });
  });
}

bool rounds_an_input(const Subject& subject) {
  using Rule = double (*)(double);
  static constexpr Rule kRoundings[] = {
      [](double x) { return std::floor(x); }, [](double x) { return std::ceil(x); },
      [](double x) { return std::trunc(x); }, [](double x) { return std::rint(x); },
      [](double x) { return std::round(x); }};
  return std::ranges::any_of(subject.evidence.inputs, [&](const Tensor& input) {
    if (!holds_floats(input) || input.elements() != subject.actual.elements()) return false;
    return std::ranges::any_of(kRoundings, [&](Rule rule) {
      return PairReader(subject.output.expected, input).all([&](const Pair& pair) {
        return !pair.finite() || pair.actual == rule(pair.expected);
      });
    });
  });
}

bool only_selects(const Subject& subject) {
  // Over an axis of 1, a softmax or a mean looks like a copy, yet may round on the way.
  const auto degenerate = [](const Tensor& input) {
    return holds_floats(input) &&
           (size_of(input.dtype) < 2 || std::count(input.shape.begin(), input.shape.end(), 1) > 0);
  };
  const Evidence& evidence = subject.evidence;
  if (!evidence.rerun || subject.actual.elements() < 4 || is_complex(subject.actual.dtype) ||
      std::any_of(evidence.inputs.begin(), evidence.inputs.end(), degenerate) ||
      !suggests_selection(subject)) {
    return false;
  }
  const auto results =
      rerun_edited(evidence, [](std::size_t input, std::size_t at, std::span<double> values) {
        for (double& value : values) {
          value = kMarkers[(at + at / std::size(kMarkers) + 3 * input) % std::size(kMarkers)];
          ++at;
        }
      });
  if (!results) return false;
  std::set<double> seen;
  const bool selected =
      PairReader(subject.output.expected, (*results)[subject.index]).all([&](const Pair& pair) {
        const bool marker = std::any_of(std::begin(kMarkers), std::end(kMarkers),
                                        [&](double value) { return std::abs(value) == pair.magnitude; });
        if (marker || (pair.magnitude <= 6 && pair.expected == std::floor(pair.expected))) {
          seen.insert(pair.expected);
          return true;
        }
        // A constant, such as padding.
        return pair.error == 0;
      });
  return selected && seen.size() >= 2;
}

}  // namespace opvet
