// The operators that autograd calls for activations, losses and indexing. Each takes its gradient first.
#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "operators/formulas/formula.h"

namespace opvet::formulas {
namespace {

using std::int64_t;

constexpr std::string_view kBackwardSuffix = "backward";

// The gradient of a forward formula, whose input or output is this operator's second argument.
FormulaRequest as_gradient_of(const FormulaRequest& request, std::string_view operation) {
  const Operands& call = request.forward;
  const RealView saved = call.get(1, "");
  const Operands forward{.arguments = {{"0", saved, {}},
                                       {"dim", call.get(2, ""), {}},
                                       {"approximate", {}, call.text(2, "approximate")}},
                         .outputs = {saved}};
  return {operation, forward, call.get(0, ""), 0, request.shape};
}

struct Slope {
  std::string_view name;
  double (*at)(double saved, double first_setting, double second_setting);
  bool cancels = false;
};

constexpr std::array<Slope, 5> kSlopes = {{
    {"tanh", [](double y, double, double) { return 1 - y * y; }, true},
    {"sigmoid", [](double y, double, double) { return y * (1 - y); }},
    {"threshold", [](double x, double limit, double) { return x <= limit ? 0.0 : 1.0; }},
    {"hardtanh", [](double x, double low, double high) { return x <= low || x >= high ? 0.0 : 1.0; }},
    {"leakyrelu", [](double x, double slope, double) { return x > 0 ? 1 : slope; }},
}};

Formula sloped(const FormulaRequest& request, const Slope& slope) {
  const RealView gradient = request.forward.get(0, "");
  const RealView saved = request.forward.get(1, "");
  if (!gradient || !saved || gradient.shape() != request.shape || saved.shape() != request.shape) return {};
  const double first = request.forward.number(2, "", 0);
  const double second = request.forward.number(3, "", 0);
  return {[=](int64_t flat) {
            const double value = gradient[flat] * slope.at(saved[flat], first, second);
            const double size = std::abs(slope.cancels ? gradient[flat] : value);
            return Prediction{value, size / 2, size};
          },
          1, 8, 1};
}

Formula log_softmax_backward(const FormulaRequest& request) {
  const RealView gradient = request.forward.get(0, "");
  const RealView output = request.forward.get(1, "");
  const int64_t axis = request.forward.integers(2, "dim", {-1})[0];
  const Rows rows = rows_along(gradient, axis, axis);
  if (rows.length == 0 || !output || gradient.shape() != request.shape || output.shape() != request.shape)
    return {};
  auto row_of = cached([=](int64_t first) {
    Sum sum;
    for (int64_t index = 0; index < rows.length; ++index) sum.add(gradient[first + index * rows.inner]);
    return sum.plus(0);
  });
  return {[=](int64_t flat) mutable {
            const Prediction sum = row_of(rows.first_of(flat));
            const double probability = std::exp(output[flat]);
            const double size = probability * (std::abs(sum.value) + sum.sensitivity);
            return Prediction{gradient[flat] - probability * sum.value, size / 2,
                              size + std::abs(gradient[flat])};
          },
          rows.length, rows.cost(), 1};
}

Formula nll_loss_backward(const FormulaRequest& request) {
  const Operands& call = request.forward;
  const RealView gradient = call.get(0, "");
  const RealView labels = call.get(2, "");
  const RealView weights = call.get(3, "");
  if (request.shape.size() != 2 || labels.size() != request.shape[0] || !gradient) return {};
  const int64_t classes = request.shape[1];
  if ((gradient.size() != 1 && gradient.size() != labels.size()) || (weights && weights.size() != classes))
    return {};
  const double total = call.number(4, "", 1) == 1 ? call.number(6, "", 1) : 1;
  const double ignored = call.number(5, "", -100);
  Formula formula{[=](int64_t flat) {
                    const double label = labels[flat / classes];
                    if (label != static_cast<double>(flat % classes) || label == ignored) return Prediction{};
                    const double value = -gradient[flat / classes % gradient.size()] / total *
                                         (weights ? weights[flat % classes] : 1);
                    return Prediction{value, weights ? std::abs(value) : 0};
                  },
                  1, 8, 1};
  for (int64_t row = 0; row < labels.size(); ++row) {
    if (labels[row] >= 0 && labels[row] < static_cast<double>(classes))
      formula.nonzero.push_back(row * classes + static_cast<int64_t>(labels[row]));
  }
  return formula;
}

Formula embedding_backward(const FormulaRequest& request) {
  constexpr std::size_t kMostListed = 1 << 16;
  const RealView gradient = request.forward.get(0, "");
  const RealView indices = request.forward.get(1, "");
  if (request.shape.size() != 2 || !gradient || indices.size() * request.shape[1] != gradient.size())
    return {};
  const int64_t width = request.shape[1];
  const double padding = request.forward.number(3, "", -1);
  std::map<int64_t, std::vector<int64_t>> uses;
  for (int64_t at = 0; at < indices.size(); ++at) {
    if (indices[at] != padding && indices[at] >= 0 && indices[at] < static_cast<double>(request.shape[0]))
      uses[static_cast<int64_t>(indices[at])].push_back(at);
  }
  Formula formula{[=](int64_t flat) {
                    SumInPlace sum;
                    if (const auto found = uses.find(flat / width); found != uses.end()) {
                      for (const int64_t at : found->second) sum.add(gradient[at * width + flat % width]);
                    }
                    return sum.result();
                  },
                  indices.size(), 16};
  for (const auto& [row, places] : uses) {
    for (int64_t column = 0; column < width && formula.nonzero.size() < kMostListed; ++column)
      formula.nonzero.push_back(row * width + column);
  }
  return formula;
}

Formula max_pool_backward(const FormulaRequest& request) {
  const RealView gradient = request.forward.get(0, "");
  const RealView indices = request.forward.get(7, "");
  if (!gradient || gradient.rank() < 3 || !indices || indices.shape() != gradient.shape() ||
      std::ssize(request.shape) != gradient.rank())
    return {};
  const int64_t windows = gradient.dim(-1) * gradient.dim(-2);
  const int64_t plane = request.shape.back() * request.shape[request.shape.size() - 2];
  if (gradient.size() / windows * plane != element_count(request.shape)) return {};
  auto plane_of = cached([=](int64_t number) {
    std::vector<SumInPlace> sums(plane);
    for (int64_t at = number * windows; at < (number + 1) * windows; ++at) {
      if (indices[at] >= 0 && indices[at] < static_cast<double>(plane))
        sums[static_cast<int64_t>(indices[at])].add(gradient[at]);
    }
    return sums;
  });
  return {[=](int64_t flat) mutable { return plane_of(flat / plane)[flat % plane].result(); }, 9,
          16 + plane / 32};
}

// The gradient in its place among zeros, for `slice` and `select`.
Formula placed(const FormulaRequest& request, bool selects) {
  const Operands& call = request.forward;
  const RealView gradient = call.get(0, "");
  const int64_t rank = std::ssize(request.shape);
  int64_t axis = call.integers(2, "", {rank})[0];
  axis += axis < 0 ? rank : 0;
  if (!gradient || axis < 0 || axis >= rank) return {};
  const Rows rows{request.shape[axis], row_major_strides(request.shape)[axis]};
  const int64_t given = call.integers(3, "", {0})[0];
  const int64_t start = given < 0 ? std::max<int64_t>(0, given + rows.length) : given;
  const int64_t step = selects ? 1 : std::max<int64_t>(1, call.integers(5, "", {1})[0]);
  const int64_t taken = gradient.size() / (element_count(request.shape) / rows.length);
  return {[=](int64_t flat) {
    const int64_t offset = flat / rows.inner % rows.length - start;
    if (offset < 0 || offset % step != 0 || offset / step >= taken) return Prediction{};
    return Prediction{
        gradient[(flat / rows.inner / rows.length * taken + offset / step) * rows.inner + flat % rows.inner]};
  }};
}

}  // namespace

Formula backward_formula(const FormulaRequest& request) {
  std::string_view name = request.operation;
  if (request.gradient || request.output != 0) return {};
  if (name == "softmaxbackwarddata") return row_formula(as_gradient_of(request, "softmax"));
  if (name == "logsoftmaxbackwarddata") return log_softmax_backward(request);
  if (!name.ends_with(kBackwardSuffix)) return {};
  name.remove_suffix(kBackwardSuffix.size());
  for (const Slope& slope : kSlopes) {
    if (slope.name == name) return sloped(request, slope);
  }
  if (name == "gelu" || name == "silu" || name == "mish" || name == "hardswish" || name == "softplus")
    return elementwise_formula(as_gradient_of(request, name));
  if (name == "nllloss") return nll_loss_backward(request);
  if (name == "embeddingdense") return embedding_backward(request);
  if (name == "maxpool2dwithindices") return max_pool_backward(request);
  return name == "slice" || name == "select" ? placed(request, name == "select") : Formula{};
}

}  // namespace opvet::formulas
