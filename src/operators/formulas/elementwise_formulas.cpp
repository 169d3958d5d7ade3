#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "operators/formulas/formula.h"

namespace opvet::formulas {
namespace {

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }
double softplus(double x) { return x > 20 ? x : std::log1p(std::exp(x)); }
double gelu(double x) { return x * std::erfc(-x / std::numbers::sqrt2) / 2; }
double tanh_gelu(double x) {
  return x * sigmoid(2 * std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x));
}

struct Unary {
  std::string_view name;
  double (*function)(double);
};

constexpr std::array<Unary, 23> kUnary = {{
    {"gelu", gelu},
    {"newgeluactivation", tanh_gelu},
    {"geluactivation", gelu},
    {"silu", [](double x) { return x * sigmoid(x); }},
    {"relu", [](double x) { return std::max(x, 0.0); }},
    {"relu6", [](double x) { return std::clamp(x, 0.0, 6.0); }},
    {"leakyrelu", [](double x) { return x > 0 ? x : 0.01 * x; }},
    {"elu", [](double x) { return x > 0 ? x : std::expm1(x); }},
    {"hardswish", [](double x) { return x * std::clamp(x + 3, 0.0, 6.0) / 6; }},
    {"mish", [](double x) { return x * std::tanh(softplus(x)); }},
    {"softplus", softplus},
    {"sigmoid", sigmoid},
    {"tanh", [](double x) { return std::tanh(x); }},
    {"erf", [](double x) { return std::erf(x); }},
    {"exp", [](double x) { return std::exp(x); }},
    {"log", [](double x) { return std::log(x); }},
    {"sqrt", [](double x) { return std::sqrt(x); }},
    {"rsqrt", [](double x) { return 1 / std::sqrt(x); }},
    {"reciprocal", [](double x) { return 1 / x; }},
    {"sin", [](double x) { return std::sin(x); }},
    {"cos", [](double x) { return std::cos(x); }},
    {"square", [](double x) { return x * x; }},
    {"neg", [](double x) { return -x; }},
}};

// A function's value and its two partial derivatives.
struct Slopes {
  double value;
  double by_left;
  double by_right;
};

Slopes add(double x, double y) { return {x + y, 1, 1}; }
Slopes subtract(double x, double y) { return {x - y, 1, -1}; }
Slopes multiply(double x, double y) { return {x * y, y, x}; }
Slopes divide(double x, double y) { return {x / y, 1 / y, -x / y / y}; }
// The exponent is taken as exact; its gradient is not worked out.
Slopes power(double x, double y) { return {std::pow(x, y), y * std::pow(x, y - 1), 0}; }

struct Binary {
  std::string_view name;
  Slopes (*function)(double, double);
  bool reversed = false;
};

constexpr std::array<Binary, 14> kBinary = {{
    {"add", add},
    {"radd", add},
    {"iadd", add},
    {"sub", subtract},
    {"isub", subtract},
    {"rsub", subtract, true},
    {"mul", multiply},
    {"rmul", multiply},
    {"imul", multiply},
    {"div", divide},
    {"truediv", divide},
    {"itruediv", divide},
    {"rtruediv", divide, true},
    {"pow", power},
}};

// One-sided at 0, as autograd is for ReLU and its kin. NaN at any other corner, where either side will do.
double derivative(double (*function)(double), double x) {
  if (x == 0) return (function(0.0) - function(-1e-9)) / 1e-9;
  const double step = std::max(std::abs(x) * 1e-5, std::min(std::abs(x) / 2, 1e-9));
  const double middle = function(x);
  const double below = (middle - function(x - step)) / step;
  const double above = (function(x + step) - middle) / step;
  const bool is_corner = std::abs(x) >= 1 && std::abs(above - below) > 0.1 * (1 + std::abs(above));
  return is_corner ? NAN : (below + above) / 2;
}

Formula unary_formula(const FormulaRequest& request, double (*function)(double)) {
  constexpr double kNudge = 1e-6;
  const RealView input = request.forward.get(0, "input");
  const RealView gradient = request.gradient;
  if (input.shape() != request.shape || !input || (gradient && gradient.shape() != request.shape)) return {};
  // Hugging Face's module works in steps, and rounds tanh before it adds 1.
  const double stepwise = request.operation == "newgeluactivation" ? 0.25 : 0;
  if (!gradient) {
    return {[=](std::int64_t flat) {
              const double x = input[flat];
              const double value = function(x);
              const double slope = std::abs(function(x * (1 + kNudge)) - value) / kNudge;
              return Prediction{value, slope + stepwise * std::abs(x), std::abs(x)};
            },
            1, 16};
  }
  // Derivatives are often computed from the rounded output, which costs a rounding of the gradient's size.
  return {[=](std::int64_t flat) {
            const double value = gradient[flat] * derivative(function, input[flat]);
            return Prediction{value, std::abs(value) + std::abs(gradient[flat]),
                              4 * std::abs(gradient[flat])};
          },
          1, 16, 1};
}

Formula binary_formula(const FormulaRequest& request, const Binary& binary) {
  const RealView left = request.forward.get(0, "input");
  const RealView right = request.forward.get(1, binary.name == "pow" ? "exponent" : "other");
  const RealView gradient = request.gradient;
  const Broadcast in_left(left.shape(), request.shape);
  const Broadcast in_right(right.shape(), request.shape);
  if (!left || !right || !in_left.fits() || !in_right.fits()) return {};
  if (gradient && gradient.shape() != request.shape) return {};
  const double alpha = request.forward.number(-1, "alpha", 1);
  const int shared =
      static_cast<int>(std::min(left.size(), right.size()) == 1) + static_cast<int>(alpha != 1);
  const bool by_left = (request.output == 0) != binary.reversed;
  return {[=](std::int64_t flat) {
            double x = left[in_left(flat)];
            double y = right[in_right(flat)];
            if (binary.reversed) std::swap(x, y);
            y *= alpha;
            const Slopes slopes = binary.function(x, y);
            if (gradient) {
              const double value = gradient[flat] * (by_left ? slopes.by_left : alpha * slopes.by_right);
              return Prediction{value, std::abs(value), std::abs(value)};
            }
            const double moved = std::abs(x * slopes.by_left) + std::abs(y * slopes.by_right);
            return Prediction{slopes.value, moved / 2, moved};
          },
          1, 8, shared};
}

Prediction sum_of(double base, double step) {
  const double moved = std::abs(base) + 2 * std::abs(step);
  return {base + step, moved / 2, moved};
}

struct Ternary {
  std::string_view name;
  std::array<std::string_view, 3> operands;
  Prediction (*function)(double, double, double, double factor);
};

constexpr std::array<Ternary, 5> kTernary = {{
    {"addcmul",
     {"input", "tensor1", "tensor2"},
     [](double x, double y, double z, double factor) { return sum_of(x, factor * y * z); }},
    {"addcdiv",
     {"input", "tensor1", "tensor2"},
     [](double x, double y, double z, double factor) { return sum_of(x, factor * y / z); }},
    {"lerp",
     {"input", "end", "weight"},
     [](double x, double y, double weight, double /*factor*/) {
       const double moved = std::abs(x) + std::abs(weight) * (std::abs(x) + std::abs(y));
       return Prediction{x + weight * (y - x), moved / 2, moved};
     }},
    {"maskedfill",
     {"input", "mask", "value"},
     [](double x, double mask, double value, double /*factor*/) {
       return Prediction{mask != 0 ? value : x};
     }},
    {"where",
     {"condition", "input", "other"},
     [](double condition, double x, double y, double /*factor*/) {
       return Prediction{condition != 0 ? x : y};
     }},
}};

Formula ternary_formula(const FormulaRequest& request, const Ternary& ternary) {
  std::vector<std::pair<RealView, Broadcast>> operands;
  for (const std::string_view name : ternary.operands) {
    const RealView values = request.forward.get(static_cast<int>(operands.size()), name);
    operands.emplace_back(values, Broadcast(values.shape(), request.shape));
    if (!values || !operands.back().second.fits() || request.gradient) return {};
  }
  // As a method, `where` takes its condition second.
  if (ternary.name == "where" && !operands[0].first.is_boolean()) std::swap(operands[0], operands[1]);
  const double factor = request.forward.number(3, "value", 1);
  return {[=](std::int64_t flat) {
            const auto at = [&](int operand) {
              return operands[operand].first[operands[operand].second(flat)];
            };
            return ternary.function(at(0), at(1), at(2), factor);
          },
          1, 12, 1};
}

// Casts, copies and reshapes; also what is recorded of the backward of a product, which is a reshape.
Formula copy_formula(const FormulaRequest& request) {
  const RealView input = request.gradient ? request.gradient : request.forward.get(0, "input");
  if (input.size() != element_count(request.shape)) return {};
  return {[=](std::int64_t flat) { return Prediction{input[flat]}; }};
}

constexpr std::array<std::string_view, 16> kCopies = {
    "to",   "float",   "half",    "bfloat16", "type",      "typeas",  "clone",    "contiguous",
    "view", "reshape", "flatten", "squeeze",  "unsqueeze", "dropout", "identity", "detach"};
constexpr std::array<std::string_view, 2> kReshapedLast = {"linear", "matmul"};

}  // namespace

Formula cast_formula(const FormulaRequest& request) {
  const RealView input = request.forward.get(0, "input");
  if (!input || input.shape() != request.shape) return {};
  const DType dtype = request.dtype;
  const auto at = [=](std::int64_t flat) {
    const double x = input[flat];
    if (dtype == DType::boolean) return Prediction{x != 0 ? 1.0 : 0.0};
    if (!is_integral(dtype)) return Prediction{x};
    // Past the integers' range, devices wrap or saturate as they like.
    return Prediction{std::abs(x) < 0x1p53 && round_to(dtype, std::trunc(x)) == std::trunc(x) ? std::trunc(x)
                                                                                              : NAN};
  };
  return {.at = at, .rounds_once = true};
}

Formula elementwise_formula(const FormulaRequest& request) {
  const std::string_view name = request.operation;
  for (const Binary& binary : kBinary) {
    if (binary.name == name && request.output < (request.gradient ? 2 : 1))
      return binary_formula(request, binary);
  }
  if (request.output != 0) return {};
  for (const Ternary& ternary : kTernary) {
    if (ternary.name == name) return ternary_formula(request, ternary);
  }
  if (name == "gelu" && (request.forward.text(1, "approximate") == "tanh" || request.guess == 1)) {
    return unary_formula(request, tanh_gelu);
  }
  for (const Unary& unary : kUnary) {
    if (unary.name == name) return unary_formula(request, unary.function);
  }
  const auto among = [&](const auto& names) {
    return std::find(names.begin(), names.end(), name) != names.end();
  };
  const bool reshapes =
      request.gradient && !request.forward.is_module && among(kReshapedLast) && request.gradient.rank() > 2;
  return reshapes || among(kCopies) ? copy_formula(request) : Formula{};
}

}  // namespace opvet::formulas
