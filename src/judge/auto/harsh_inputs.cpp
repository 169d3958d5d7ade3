#include "judge/auto/harsh_inputs.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "run/probes/invariance.h"
#include "run/probes/siblings.h"
#include "tensor/convert.h"

namespace opvet {
namespace {

using Reach = Recipe::Reach;
using Parts = std::vector<double>;

// The reference's outputs when it computes as a kernel would, in float32 for the narrower types.
std::optional<Expected> in_working_precision(Trial& trial, Tensors inputs) {
  for (Tensor& input : inputs) {
    if (input.present() && is_floating(input.dtype) && size_of(input.dtype) < 4)
      input = cast(input, DType::float32);
  }
  try {
    return trial.call->reference().compute(inputs, Precision::declared);
  } catch (const Error&) {
    return std::nullopt;
  } catch (const HostDied&) {
    return std::nullopt;
  }
}

struct StandIn {
  double value;
  bool keeps_sign;
};

// The last two approach each infinity.
constexpr StandIn kStandIns[] = {{64, false}, {-48, false}, {0.75, false}, {0x1p10, true}, {0x1p14, true}};

std::optional<Expected> with_nonfinite_replaced(Trial& trial, Tensors inputs, StandIn stand_in) {
  for (Tensor& input : inputs) {
    if (!input.present() || !is_floating(input.dtype)) continue;
    Parts parts = dense_parts(input);
    for (double& part : parts) {
      if (!std::isfinite(part))
        part = stand_in.keeps_sign ? std::copysign(stand_in.value, part) : stand_in.value;
    }
    input = Tensor::allocate(input.dtype, input.shape);
    encode(input.dtype, parts.data(), input.data, parts.size());
  }
  std::optional<Expected> expected;
  return try_expect(trial, inputs, expected) ? expected : std::nullopt;
}

// What the harsh inputs hold.
struct Harshness {
  bool nan = false;
  bool positive_infinity = false;
  std::vector<std::size_t> far_out;  // The inputs whose squares leave float32's range.
  std::vector<std::size_t> nonfinite;
  std::vector<std::size_t> floating;
};

Harshness harshness_of(const Tensors& inputs) {
  Harshness harshness;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs[i].present() || is_integral(inputs[i].dtype)) continue;
    const Parts parts = dense_parts(inputs[i]);
    const auto holds = [&](bool (*test)(double)) { return std::ranges::any_of(parts, test); };
    harshness.nan |= holds([](double value) { return std::isnan(value); });
    harshness.positive_infinity |= holds([](double value) { return value == INFINITY; });
    harshness.floating.push_back(i);
    if (holds([](double value) { return !std::isfinite(value); })) harshness.nonfinite.push_back(i);
    if (holds([](double value) { return value != 0 && std::abs(std::logb(value)) > 60; }))
      harshness.far_out.push_back(i);
  }
  return harshness;
}

// A property of the operator, for each output: does it hold for any of these inputs? The reference runs only
// when an excuse hangs on the answer.
class Trait {
 public:
  using Test = std::vector<bool> (*)(Trial&, const Tensors&, std::size_t);
  Trait(Trial& trial, const Tensors& plain, std::vector<std::size_t> inputs, Test test)
      : trial_(trial), plain_(plain), inputs_(std::move(inputs)), test_(test) {}

  bool holds_for(std::size_t output) {
    for (const std::size_t input : std::exchange(inputs_, {}))
      answers_.push_back(test_(trial_, plain_, input));
    return std::ranges::any_of(
        answers_, [&](const std::vector<bool>& answer) { return output < answer.size() && answer[output]; });
  }

 private:
  Trial& trial_;
  const Tensors& plain_;
  std::vector<std::size_t> inputs_;
  Test test_;
  std::vector<std::vector<bool>> answers_;
};

struct Traits {
  Trait normalises_far_input;
  Trait normalises;
  Trait is_softmax;
  Trait is_softmax_of_nonfinite_input;
  Trait reads_nonfinite_input;
};

// One output element, and what further runs of the reference gave for it.
struct Element {
  const DTypeInfo& type;
  Reach reach;
  const Harshness& inputs;
  Traits& traits;
  std::size_t output;
  bool exact;
  double actual = 0;
  double expected = 0;
  double other_part = 0;  // Of a complex expected value.
  Parts opinions;

  double least_normal() const { return std::ldexp(1, type.min_exponent); }
  bool far_out() const { return reach == Reach::huge || reach == Reach::tiny || reach == Reach::subnormal; }
};

// Overflow is undefined, and a float that is not finite has no integer value.
bool does_not_fit(const Element& element) {
  return !(element.expected >= element.type.lowest && element.expected <= element.type.highest);
}

// A reference written as a plain formula overflows too, sooner than a careful kernel.
bool reference_broke_down(const Element& element) {
  return element.reach != Reach::nonfinite && element.reach != Reach::ordinary &&
         !(std::isfinite(element.expected) && std::isfinite(element.other_part));
}

// A normalised row of zeros, and the softmax of a row with no finite score, are zero in many kernels, by
// design.
bool is_zero_for_undefined(const Element& element) {
  if (!std::isnan(element.expected) || element.actual != 0 || element.inputs.nan) return false;
  Traits& traits = element.traits;
  if (element.inputs.nonfinite.empty()) return traits.normalises.holds_for(element.output);
  if (!element.inputs.positive_infinity && traits.is_softmax_of_nonfinite_input.holds_for(element.output))
    return true;
  // In attention, an infinite query or key makes the scores.
  return element.inputs.floating.size() >= 3 && traits.is_softmax.holds_for(element.output) &&
         traits.reads_nonfinite_input.holds_for(element.output);
}

// 1 / (1 + exp(90)) is zero in float32, and an approximate exp stops at the least normal number.
bool underflows_on_the_way(const Element& element) {
  if (element.far_out()) return std::abs(element.actual - element.expected) < element.least_normal() / 16;
  const double floor = element.type.size == 8 ? 0x1p-990 : 0x1p-100;
  return std::abs(element.actual) < floor && std::abs(element.expected) < floor;
}

// Nearly every kernel that normalises its input squares it in float32 first.
bool is_normalised(const Element& element) {
  if (!element.far_out() || element.exact || element.type.dtype == DType::float16) return false;
  const double magnitude = std::abs(element.expected);
  const bool overflowed = std::isinf(element.actual) && element.reach == Reach::huge;
  return !overflowed && (magnitude == 0 || (magnitude > 0x1p-40 && magnitude < 0x1p40)) &&
         element.traits.normalises_far_input.holds_for(element.output);
}

// A float16 kernel has float32's range to work in, or declares that it has not.
bool overflows_near_limit(const Element& element) {
  return element.reach == Reach::huge && !element.exact && !std::isfinite(element.actual) &&
         std::abs(element.expected) > element.type.highest / (element.type.dtype == DType::float16 ? 2 : 256);
}

bool reference_fares_no_better(const Element& element) {
  if (element.reach == Reach::nonfinite || element.opinions.empty() || !std::isfinite(element.expected))
    return false;
  const double its_error = std::abs(element.opinions[0] - element.expected);
  // An overflow on the way leaves NaN, infinity, or zero where it is a divisor.
  if (!std::isfinite(its_error)) return !std::isfinite(element.actual) || element.actual == 0;
  const bool lost = its_error > std::abs(element.expected) / 4;
  return its_error >= std::abs(element.actual - element.expected) / 4 ||
         (lost && !std::isfinite(element.actual));
}

// The reference multiplied a NaN by the zero of a mask or a border, where the kernel skipped that term: no
// value in its place matters here, though that input does. 0 x NaN by itself is NaN.
bool ignores_unused_nan(const Element& element) {
  if (element.reach != Reach::nonfinite || !std::isnan(element.expected) || element.opinions.size() < 2)
    return false;
  const double value = element.opinions[0];
  return value != 0 && std::ranges::count(element.opinions, value) == std::ssize(element.opinions) &&
         std::abs(element.actual - value) <= (std::abs(value) + 1) / 64 &&
         element.traits.reads_nonfinite_input.holds_for(element.output);
}

// The reference multiplied an infinity by zero, as by a convolution's padding, and the kernel gave the limit.
bool gives_the_limit(const Element& element) {
  if (!std::isnan(element.expected) || !std::isinf(element.actual) || element.inputs.nan ||
      element.opinions.size() != std::size(kStandIns)) {
    return false;
  }
  const double near = element.opinions[element.opinions.size() - 2];
  const double far = element.opinions.back();
  return far * element.actual > 0 && std::abs(far) > 2 * std::abs(near);
}

bool is_excused(const Element& element) {
  if (element.actual == element.expected || (std::isnan(element.actual) && std::isnan(element.expected)))
    return false;
  if (is_integral(element.type.dtype)) return does_not_fit(element) || reference_fares_no_better(element);
  return reference_broke_down(element) || is_zero_for_undefined(element) || underflows_on_the_way(element) ||
         is_normalised(element) || overflows_near_limit(element) || reference_fares_no_better(element) ||
         ignores_unused_nan(element) || gives_the_limit(element);
}

std::vector<Expected> further_opinions(Trial& trial, Reach reach, const Tensors& inputs) {
  std::vector<Expected> opinions;
  if (reach == Reach::nonfinite) {
    for (const StandIn stand_in : kStandIns) {
      auto opinion = with_nonfinite_replaced(trial, inputs, stand_in);
      if (!opinion) return {};
      opinions.push_back(std::move(*opinion));
    }
  } else if (reach != Reach::ordinary && reach != Reach::large && reach != Reach::integer) {
    if (auto opinion = in_working_precision(trial, inputs)) opinions.push_back(std::move(*opinion));
  }
  return opinions;
}

bool is_all_finite(const Tensor& tensor) {
  return std::ranges::all_of(dense_parts(tensor), [](double value) { return std::isfinite(value); });
}

}  // namespace

bool only_reference_overflows(const Execution& execution, const Expected& expected) {
  return std::ranges::all_of(execution.outputs, is_all_finite) &&
         !std::ranges::all_of(expected.outputs, is_all_finite, &Expected::Output::values);
}

std::optional<Execution> without_excused_errors(Trial& trial, Reach reach, const Tensors& plain,
                                                const Tensors& inputs, const Execution& execution,
                                                const Expected& expected) {
  const std::vector<Expected> opinions = further_opinions(trial, reach, inputs);
  const Harshness harshness = harshness_of(inputs);
  Traits traits{{trial, plain, harshness.far_out, ignores_scale},
                {trial, plain, harshness.floating, ignores_scale},
                {trial, plain, harshness.floating, ignores_shift},
                {trial, plain, harshness.nonfinite, ignores_shift},
                {trial, plain, harshness.nonfinite, depends_on}};
  std::optional<Execution> excused;
  for (std::size_t i = 0; i < std::min(execution.outputs.size(), expected.outputs.size()); ++i) {
    const Tensor& output = execution.outputs[i];
    const Tensor& wanted = expected.outputs[i].values;
    const Parts actual_parts = dense_parts(output);
    const Parts expected_parts = dense_parts(wanted);
    if (actual_parts.empty() || actual_parts.size() != expected_parts.size()) continue;
    std::vector<Parts> opinion_parts;
    for (const Expected& opinion : opinions) {
      Parts parts = i < opinion.outputs.size() ? dense_parts(opinion.outputs[i].values) : Parts();
      if (parts.size() == actual_parts.size()) opinion_parts.push_back(std::move(parts));
    }

    Element element{info(real_part(output.dtype)), reach, harshness, traits, i, trial.c.contract.exact};
    const Tensor mended = cast(output, output.dtype);
    const Tensor rounded = cast(wanted, output.dtype);
    const std::size_t size = element.type.size;
    for (std::size_t part = 0; part < actual_parts.size(); ++part) {
      element.actual = actual_parts[part];
      element.expected = expected_parts[part];
      element.other_part = is_complex(output.dtype) ? expected_parts[part ^ 1] : 0;
      element.opinions.clear();
      for (const Parts& parts : opinion_parts) element.opinions.push_back(parts[part]);
      if (!is_excused(element)) continue;
      std::copy_n(rounded.data + part * size, size, mended.data + part * size);
      if (!excused) excused = execution;
      excused->outputs[i] = mended;
    }
  }
  return excused;
}

}  // namespace opvet
