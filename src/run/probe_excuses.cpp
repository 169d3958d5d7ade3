#include "run/probe_excuses.h"

#include <algorithm>
#include <cmath>

#include "inputs/random.h"
#include "run/probe_siblings.h"
#include "tensor/convert.h"

namespace opvet {
namespace {

using Reach = Recipe::Reach;
using Parts = std::vector<double>;

// Real and imaginary parts, in row-major order.
Parts parts_of(const Tensor& tensor) {
  if (!tensor.present()) return {};
  const Tensor dense = densify(tensor);
  Parts parts(dense.elements() * (is_complex(dense.dtype) ? 2 : 1));
  decode(real_part(dense.dtype), dense.data, parts.data(), parts.size());
  return parts;
}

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

// Moves each floating part by at most one step of float64.
Tensors moved_a_step(Tensors inputs, std::uint64_t seed) {
  Random random(seed);
  for (Tensor& input : inputs) {
    if (!input.present() || is_integral(input.dtype)) continue;
    Parts parts = parts_of(input);
    for (double& part : parts) part = random.chance(0.5) ? std::nextafter(part, 2 * part) : part;
    input = Tensor::allocate(is_complex(input.dtype) ? DType::complex128 : DType::float64, input.shape);
    encode(DType::float64, parts.data(), input.data, parts.size());
  }
  return inputs;
}

// The expected values plus the reference's own float64 rounding errors, magnified to float32's. A slope
// misses those of a step that the result does not depend on, such as the mean of two values that are
// normalised.
std::optional<Expected> with_roundings_magnified(Trial& trial, const Tensors& inputs,
                                                 const Expected& expected) {
  constexpr int kDraws = 16;
  const auto is_wide = [](const Tensor& input) {
    return input.present() && real_part(input.dtype) == DType::float64;
  };
  if (!expected.promoted || std::ranges::any_of(inputs, is_wide)) return std::nullopt;
  std::vector<Parts> exact;
  exact.reserve(expected.outputs.size());
  for (const Expected::Output& output : expected.outputs) exact.push_back(parts_of(output.values));
  std::vector<Parts> worst = exact;
  for (int draw = 0; draw < kDraws; ++draw) {
    std::optional<Expected> moved;
    if (!try_expect(trial, moved_a_step(inputs, draw), moved) || !moved ||
        moved->outputs.size() != exact.size())
      return std::nullopt;
    for (std::size_t i = 0; i < exact.size(); ++i) {
      const Parts parts = parts_of(moved->outputs[i].values);
      for (std::size_t at = 0; at < std::min(parts.size(), exact[i].size()); ++at)
        worst[i][at] = std::max(worst[i][at], exact[i][at] + 0x1p29 * std::abs(parts[at] - exact[i][at]));
    }
  }
  Expected opinion;
  for (const Parts& parts : worst) {
    const Tensor values = Tensor::allocate(DType::float64, {std::ssize(parts)});
    encode(DType::float64, parts.data(), values.data, parts.size());
    opinion.outputs.push_back({values});
  }
  return opinion;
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
    Parts parts = parts_of(input);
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

// One output element, and what further runs of the reference gave for it.
struct Element {
  const DTypeInfo& type;
  Reach reach;
  bool inputs_hold_nan;
  double actual = 0;
  double expected = 0;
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
         !std::isfinite(element.expected);
}

// 0 / 0 and the softmax of a wholly masked row are zero in many kernels, by design.
bool is_zero_for_undefined(const Element& element) {
  return std::isnan(element.expected) && element.actual == 0 && !element.inputs_hold_nan;
}

// 1 / (1 + exp(90)) is zero in float32, and an approximate exp stops at the least normal number.
bool underflows_on_the_way(const Element& element) {
  if (element.far_out()) return std::abs(element.actual - element.expected) < element.least_normal() / 16;
  const double floor = element.type.size == 8 ? 0x1p-990 : 0x1p-100;
  return std::abs(element.actual) < floor && std::abs(element.expected) < floor;
}

// Nearly every kernel that normalises its input squares it in float32 first.
bool is_normalised(const Element& element) {
  if (!element.far_out() || element.type.dtype == DType::float16) return false;
  const double magnitude = std::abs(element.expected);
  const bool overflowed = std::isinf(element.actual) && element.reach == Reach::huge;
  return !overflowed && (magnitude == 0 || (magnitude > 0x1p-40 && magnitude < 0x1p40));
}

bool overflows_near_limit(const Element& element) {
  return element.reach == Reach::huge && !std::isfinite(element.actual) &&
         std::abs(element.expected) > element.type.highest / 256;
}

bool reference_fares_no_better(const Element& element) {
  if (element.reach == Reach::nonfinite || element.opinions.empty() || !std::isfinite(element.expected))
    return false;
  const double its_error = std::abs(element.opinions[0] - element.expected);
  const bool lost = !std::isfinite(its_error) || its_error > std::abs(element.expected) / 4;
  // On merely large values only a small error can be rounding.
  if (lost) return element.reach != Reach::large;
  return its_error >= std::abs(element.actual - element.expected) / 4;
}

// The reference multiplied a NaN by zero, where the kernel skipped it: no value in its place matters.
bool ignores_unused_nan(const Element& element) {
  if (element.reach != Reach::nonfinite || !std::isnan(element.expected) || element.opinions.size() < 2)
    return false;
  const double value = element.opinions[0];
  return std::all_of(element.opinions.begin(), element.opinions.end(),
                     [&](double other) { return other == value; }) &&
         std::abs(element.actual - value) <= (std::abs(value) + 1) / 64;
}

// The reference multiplied an infinity by zero, as by a convolution's padding, and the kernel gave the limit.
bool gives_the_limit(const Element& element) {
  if (!std::isnan(element.expected) || !std::isinf(element.actual) || element.inputs_hold_nan ||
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

std::vector<Expected> further_opinions(Trial& trial, Reach reach, const Tensors& inputs,
                                       const Expected& expected) {
  std::vector<Expected> opinions;
  if (reach == Reach::nonfinite) {
    for (const StandIn stand_in : kStandIns) {
      auto opinion = with_nonfinite_replaced(trial, inputs, stand_in);
      if (!opinion) return {};
      opinions.push_back(std::move(*opinion));
    }
  } else if (reach == Reach::large) {
    if (auto opinion = with_roundings_magnified(trial, inputs, expected))
      opinions.push_back(std::move(*opinion));
  } else if (reach != Reach::ordinary && reach != Reach::integer) {
    if (auto opinion = in_working_precision(trial, inputs)) opinions.push_back(std::move(*opinion));
  }
  return opinions;
}

bool holds_nan(const Tensor& input) {
  const Parts parts = parts_of(input);
  return std::any_of(parts.begin(), parts.end(), [](double value) { return std::isnan(value); });
}

bool is_all_finite(const Tensor& tensor) {
  return std::ranges::all_of(parts_of(tensor), [](double value) { return std::isfinite(value); });
}

}  // namespace

bool only_reference_overflows(const Execution& execution, const Expected& expected) {
  return std::ranges::all_of(execution.outputs, is_all_finite) &&
         !std::ranges::all_of(expected.outputs, is_all_finite, &Expected::Output::values);
}

std::optional<Execution> without_excused_errors(Trial& trial, Reach reach, const Tensors& inputs,
                                                const Execution& execution, const Expected& expected) {
  const std::vector<Expected> opinions = further_opinions(trial, reach, inputs, expected);
  const bool inputs_hold_nan = std::any_of(inputs.begin(), inputs.end(), holds_nan);
  std::optional<Execution> excused;
  for (std::size_t i = 0; i < std::min(execution.outputs.size(), expected.outputs.size()); ++i) {
    const Tensor& output = execution.outputs[i];
    const Tensor& wanted = expected.outputs[i].values;
    const Parts actual_parts = parts_of(output);
    const Parts expected_parts = parts_of(wanted);
    if (actual_parts.empty() || actual_parts.size() != expected_parts.size()) continue;
    std::vector<Parts> opinion_parts;
    for (const Expected& opinion : opinions) {
      Parts parts = i < opinion.outputs.size() ? parts_of(opinion.outputs[i].values) : Parts();
      if (parts.size() == actual_parts.size()) opinion_parts.push_back(std::move(parts));
    }

    Element element{info(real_part(output.dtype)), reach, inputs_hold_nan};
    const Tensor mended = cast(output, output.dtype);
    const Tensor rounded = cast(wanted, output.dtype);
    const std::size_t size = element.type.size;
    for (std::size_t part = 0; part < actual_parts.size(); ++part) {
      element.actual = actual_parts[part];
      element.expected = expected_parts[part];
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
