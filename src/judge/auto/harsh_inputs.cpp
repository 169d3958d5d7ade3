#include "judge/auto/harsh_inputs.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "judge/auto/noise_kernel.h"
#include "judge/measure/pairs.h"
#include "judge/rerun.h"

namespace opvet {
namespace {

using Parts = std::vector<double>;

Parts dense_parts(const Tensor& tensor) { return tensor.present() ? values_of(tensor) : Parts(); }

Tensor from_parts(DType dtype, const Shape& shape, const Parts& parts) {
  Tensor tensor = Tensor::allocate(dtype, shape);
  encode(real_part(dtype), parts.data(), tensor.data, parts.size());
  return tensor;
}

// As a kernel would compute with them: in float32 for the narrower types.
Tensors in_working_precision(Tensors inputs) {
  for (Tensor& input : inputs) {
    if (input.present() && is_floating(input.dtype) && size_of(input.dtype) < 4)
      input = cast(input, DType::float32);
  }
  return inputs;
}

struct StandIn {
  double value;
  bool keeps_sign;
};

// The last two approach each infinity.
constexpr StandIn kStandIns[] = {{64, false}, {-48, false}, {0.75, false}, {0x1p10, true}, {0x1p14, true}};

Tensors with_nonfinite_replaced(Tensors inputs, StandIn stand_in) {
  for (Tensor& input : inputs) {
    if (!input.present() || !is_floating(input.dtype)) continue;
    Parts parts = dense_parts(input);
    for (double& part : parts) {
      if (!std::isfinite(part))
        part = stand_in.keeps_sign ? std::copysign(stand_in.value, part) : stand_in.value;
    }
    input = from_parts(input.dtype, input.shape, parts);
  }
  return inputs;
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

// A property of the operator: how its output answers to a change of one input.
struct Trait {
  double (*change)(double value, std::size_t at);  // The value has been brought to a magnitude near 1.
  bool moves;
};

constexpr Trait kIgnoresScale = {[](double value, std::size_t) { return value * 0x1p12; }, false};  // A norm
constexpr Trait kIgnoresShift = {[](double value, std::size_t) { return value + 3; }, false};  // A softmax
constexpr Trait kReads = {
    [](double value, std::size_t at) { return value / 2 + (at % 3 == 0 ? 1.5 : -0.25); }, true};

// Tries traits on the plain inputs. The reference runs only when an excuse hangs on the answer.
class Traits {
 public:
  explicit Traits(const HarshCall& call) : call_(call) {}

  bool holds(const Trait& trait, const std::vector<std::size_t>& for_any_input, std::size_t output) {
    return std::ranges::any_of(for_any_input, [&](std::size_t input) {
      const auto [answer, is_new] = answers_.try_emplace({&trait, input});
      if (is_new) answer->second = test(trait, input);
      return output < answer->second.size() && answer->second[output];
    });
  }

 private:
  std::optional<Tensors> run_changed(std::size_t input, decltype(Trait::change) change) const {
    Tensors inputs = call_.plain;
    Tensor& tensor = inputs[input];
    Parts parts = dense_parts(tensor);
    const double largest = largest_finite(parts);
    for (std::size_t at = 0; at < parts.size(); ++at)
      parts[at] = change(largest > 0 ? 2 * parts[at] / largest : 0, at);
    tensor = from_parts(is_complex(tensor.dtype) ? DType::complex128 : DType::float64, tensor.shape, parts);
    return call_.promoted(inputs);
  }

  std::vector<bool> test(const Trait& trait, std::size_t input) const {
    const auto before = run_changed(input, [](double value, std::size_t) { return value; });
    const auto after = run_changed(input, trait.change);
    // A result may be small because a bias cancels it. The negated input shows how large it can be.
    const auto negated =
        trait.moves ? before : run_changed(input, [](double value, std::size_t) { return -value; });
    if (!before || !after || before->size() != after->size()) return {};
    const double tolerance = trait.moves ? 0 : 0x1p-6;
    std::vector<bool> answers;
    for (std::size_t output = 0; output < before->size(); ++output) {
      const Parts one = dense_parts((*before)[output]);
      const Parts other = dense_parts((*after)[output]);
      Parts sizes = negated && output < negated->size() ? dense_parts((*negated)[output]) : Parts();
      sizes.resize(one.size());
      std::size_t moved = one.size();
      for (std::size_t at = 0; at < std::min(one.size(), other.size()); ++at) {
        const double size =
            std::max(std::abs(one[at]), std::isfinite(sizes[at]) ? std::abs(sizes[at]) / 64 : 0);
        if (one[at] == other[at] || std::abs(one[at] - other[at]) <= tolerance * size) --moved;
      }
      // An epsilon moves a few elements of a normalisation.
      answers.push_back(trait.moves ? moved > 0 : 4 * moved <= one.size());
    }
    return answers;
  }

  const HarshCall& call_;
  std::map<std::pair<const Trait*, std::size_t>, std::vector<bool>> answers_;
};

// One output element, and what further runs of the reference gave for it.
struct HarshElement {
  const DTypeInfo& type;
  Reach reach;
  const Harshness& inputs;
  Traits& traits;
  std::size_t output;
  bool exact;
  std::optional<double> gradient_noise;  // Set for a gradient.
  double actual = 0;
  double expected = 0;
  double other_part = 0;  // Of a complex expected value.
  Parts opinions;

  bool has(const Trait& trait, const std::vector<std::size_t>& of) const {
    return traits.holds(trait, of, output);
  }
  double least_normal() const { return std::ldexp(1, type.min_exponent); }
  bool far_out() const { return reach == Reach::huge || reach == Reach::tiny || reach == Reach::subnormal; }
};

// Overflow is undefined, and a float that is not finite has no integer value.
bool does_not_fit(const HarshElement& element) {
  return !(element.expected >= element.type.lowest && element.expected <= element.type.highest);
}

// A reference written as a plain formula overflows too, sooner than a careful kernel.
bool reference_broke_down(const HarshElement& element) {
  return element.reach != Reach::nonfinite && element.reach != Reach::ordinary &&
         !(std::isfinite(element.expected) && std::isfinite(element.other_part));
}

// A normalised row of zeros, and the softmax of a row with no finite score, are zero in many kernels, by
// design.
bool is_zero_for_undefined(const HarshElement& element) {
  if (!std::isnan(element.expected) || element.actual != 0 || element.inputs.nan) return false;
  if (element.inputs.nonfinite.empty()) return element.has(kIgnoresScale, element.inputs.floating);
  if (!element.inputs.positive_infinity && element.has(kIgnoresShift, element.inputs.nonfinite)) return true;
  // In attention, an infinite query or key makes the scores.
  return element.inputs.floating.size() >= 3 && element.has(kIgnoresShift, element.inputs.floating) &&
         element.has(kReads, element.inputs.nonfinite);
}

// 1 / (1 + exp(90)) is zero in float32, and an approximate exp stops at the least normal number.
bool underflows_on_the_way(const HarshElement& element) {
  if (element.far_out()) return std::abs(element.actual - element.expected) < element.least_normal() / 16;
  const double floor = element.type.size == 8 ? 0x1p-990 : 0x1p-100;
  return std::abs(element.actual) < floor && std::abs(element.expected) < floor;
}

// Nearly every kernel that normalises its input squares it in float32 first.
bool is_normalised(const HarshElement& element) {
  if (!element.far_out() || element.exact || element.type.dtype == DType::float16) return false;
  // Beside huge or tiny weights, neither its result nor its gradients have the size of normalised values.
  if (element.reach != Reach::subnormal && element.inputs.far_out.size() > 1)
    return element.traits.holds(kIgnoresScale, element.inputs.far_out, 0);
  // A bias may cancel a normalised value, down to the reference's own rounding.
  const bool cancels = !element.gradient_noise && std::abs(element.expected) <= 0x1p-40;
  const double magnitude = std::abs(cancels && element.actual != 0 ? element.actual : element.expected);
  const bool overflowed = std::isinf(element.actual) && element.reach == Reach::huge;
  return !overflowed && (element.expected == 0 || (magnitude > 0x1p-40 && magnitude < 0x1p40)) &&
         element.has(kIgnoresScale, element.inputs.far_out);
}

// A float16 kernel has float32's range to work in, or declares that it has not.
bool overflows_near_limit(const HarshElement& element) {
  return element.reach == Reach::huge && !element.exact && !std::isfinite(element.actual) &&
         std::abs(element.expected) > element.type.highest / (element.type.dtype == DType::float16 ? 2 : 256);
}

bool reference_fares_no_better(const HarshElement& element) {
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
bool ignores_unused_nan(const HarshElement& element) {
  if (element.reach != Reach::nonfinite || !std::isnan(element.expected) || element.opinions.size() < 2)
    return false;
  const double value = element.opinions[0];
  return value != 0 && std::ranges::count(element.opinions, value) == std::ssize(element.opinions) &&
         std::abs(element.actual - value) <= (std::abs(value) + 1) / 64 &&
         element.has(kReads, element.inputs.nonfinite);
}

// The reference multiplied an infinity by zero, as by a convolution's padding, and the kernel gave the limit.
bool gives_the_limit(const HarshElement& element) {
  if (!std::isnan(element.expected) || !std::isinf(element.actual) || element.inputs.nan ||
      element.opinions.size() != std::size(kStandIns)) {
    return false;
  }
  const double near = element.opinions[element.opinions.size() - 2];
  const double far = element.opinions.back();
  return far * element.actual > 0 && std::abs(far) > 2 * std::abs(near);
}

// A backward pass works from rounded results: 1 - y cancels where a sigmoid or a softmax saturates, and what
// is left is the rounding of an ordinary gradient. No rule says what the gradient at a NaN or an infinity is,
// nor where the chain rule meets 0 / 0 and a formula by hand does not.
bool is_gradient_noise(const HarshElement& element) {
  if (!element.gradient_noise) return false;
  if (element.reach == Reach::nonfinite ? !std::isfinite(element.expected) : std::isnan(element.expected))
    return true;
  return std::abs(element.actual - element.expected) <= *element.gradient_noise;
}

double largest_magnitude(const Tensors& tensors) {
  double largest = 0;
  for (const Tensor& tensor : tensors) {
    if (holds_floats(tensor)) largest = std::max(largest, largest_finite(dense_parts(tensor)));
  }
  return largest;
}

std::optional<double> gradient_noise(const HarshCall& call, std::size_t output, DType dtype) {
  constexpr double kUlps = 4;
  constexpr double kMostGrowth = 1024;
  const auto plain = call.plain_gradients.find(output);
  if (plain == call.plain_gradients.end()) return std::nullopt;
  // Large inputs multiply the roundings of the kernel's own arithmetic on their way to another's gradient.
  const double growth = largest_magnitude(call.inputs) / std::max(largest_magnitude(call.plain), 1.0);
  const DType arithmetic = dtype == DType::float64 ? dtype : DType::float32;
  const double step = std::max(ulp(dtype, 1), ulp(arithmetic, 1) * std::min(growth, kMostGrowth));
  return kUlps * step * largest_magnitude({plain->second});
}

bool is_excused(const HarshElement& element) {
  if (same_value(element.actual, element.expected)) return false;
  if (is_integral(element.type.dtype)) return does_not_fit(element) || reference_fares_no_better(element);
  return reference_broke_down(element) || is_zero_for_undefined(element) || underflows_on_the_way(element) ||
         is_normalised(element) || overflows_near_limit(element) || reference_fares_no_better(element) ||
         ignores_unused_nan(element) || gives_the_limit(element) || is_gradient_noise(element);
}

std::vector<Tensors> further_opinions(const HarshCall& call) {
  const Reach reach = call.reach;
  std::vector<Tensors> opinions;
  if (reach == Reach::nonfinite) {
    for (const StandIn stand_in : kStandIns) {
      auto opinion = call.promoted(with_nonfinite_replaced(call.inputs, stand_in));
      if (!opinion) return {};
      opinions.push_back(std::move(*opinion));
    }
  } else if (reach != Reach::ordinary && reach != Reach::large && reach != Reach::integer) {
    if (auto opinion = call.unpromoted(in_working_precision(call.inputs)))
      opinions.push_back(std::move(*opinion));
  }
  return opinions;
}

bool is_all_finite(const Tensor& tensor) {
  return std::ranges::all_of(dense_parts(tensor), [](double value) { return std::isfinite(value); });
}

}  // namespace

bool only_reference_overflows(const Tensors& actual, const Tensors& expected) {
  return std::ranges::all_of(actual, is_all_finite) && !std::ranges::all_of(expected, is_all_finite);
}

std::optional<Tensors> without_excused_errors(const HarshCall& call, const Tensors& actual,
                                              const Tensors& expected) {
  const std::vector<Tensors> opinions = further_opinions(call);
  const Harshness harshness = harshness_of(call.inputs);
  Traits traits(call);
  std::optional<Tensors> excused;
  for (std::size_t i = 0; i < std::min(actual.size(), expected.size()); ++i) {
    const Tensor& output = actual[i];
    const Tensor& wanted = expected[i];
    const Parts actual_parts = dense_parts(output);
    const Parts expected_parts = dense_parts(wanted);
    if (actual_parts.empty() || actual_parts.size() != expected_parts.size()) continue;
    std::vector<Parts> opinion_parts;
    for (const Tensors& opinion : opinions) {
      Parts parts = i < opinion.size() ? dense_parts(opinion[i]) : Parts();
      if (parts.size() == actual_parts.size()) opinion_parts.push_back(std::move(parts));
    }

    HarshElement element{info(real_part(output.dtype)),
                         call.reach,
                         harshness,
                         traits,
                         i,
                         call.exact,
                         gradient_noise(call, i, real_part(output.dtype))};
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
      if (!excused) excused = actual;
      (*excused)[i] = mended;
    }
  }
  return excused;
}

}  // namespace opvet
