// PyTorch's fused optimiser steps. They take lists, and the request names one member of one of them.
#include <algorithm>
#include <cmath>

#include "operators/formulas/formula.h"

namespace opvet::formulas {
namespace {

Prediction moved_by(double base, double step, double step_size) {
  return {base + step, std::abs(base) / 4 + step_size, std::abs(base) + 4 * step_size};
}

// What each gradient is multiplied by first. 0 where the step is not taken.
double gradient_factor(const Operands& call) {
  if (call.number(-1, "found_inf", 0) != 0) return 0;
  return (call.number(-1, "maximize", 0) != 0 ? -1 : 1) / call.number(-1, "grad_scale", 1);
}

Formula fused_adam(const FormulaRequest& request) {
  const Operands& call = request.forward;
  const RealView weights = call.get(0, "self");
  const RealView gradients = call.get(1, "grads");
  const RealView means = call.get(2, "exp_avgs");
  const RealView squares = call.get(3, "exp_avg_sqs");
  const RealView peaks = call.get(4, "max_exp_avg_sqs");
  const bool amsgrad = call.number(-1, "amsgrad", 0) != 0;
  for (const RealView& values : {weights, gradients, means, squares, amsgrad ? peaks : squares}) {
    if (!values || values.shape() != request.shape) return {};
  }
  const double step = call.number(5, "state_steps", 1);
  const double rate = call.number(-1, "lr", 0);
  const double beta1 = call.number(-1, "beta1", 0);
  const double beta2 = call.number(-1, "beta2", 0);
  const double decay = call.number(-1, "weight_decay", 0);
  const double epsilon = call.number(-1, "eps", 0);
  const double factor = gradient_factor(call);
  const bool decoupled = request.operation == "fusedadamw";
  if (factor == 0) return {};
  return {
      [=, output = request.output](std::int64_t flat) {
        if (output == 1) return Prediction{gradients[flat] * std::abs(factor)};
        const double pull = decoupled ? 0 : decay * weights[flat];
        const double gradient = gradients[flat] * factor + pull;
        const double reach = std::abs(gradients[flat] * factor) + std::abs(pull);
        const double mean = beta1 * means[flat] + (1 - beta1) * gradient;
        const double mean_size = std::abs(means[flat]) + (1 - beta1) * reach;
        if (output == 2) return Prediction{mean, mean_size, mean_size};
        const double square = beta2 * squares[flat] + (1 - beta2) * gradient * gradient;
        const double peak = amsgrad ? std::max(square, peaks[flat]) : square;
        // One minus beta2 magnifies the rounding of beta2 to float32.
        const double square_size = peak + (1 - beta2) * reach * reach;
        if (output != 0) return Prediction{output == 3 ? square : peak, square_size, reach * reach};
        const double scale =
            rate / (1 - std::pow(beta1, step)) / (std::sqrt(peak / (1 - std::pow(beta2, step))) + epsilon);
        return moved_by(weights[flat] * (decoupled ? 1 - rate * decay : 1), -scale * mean, scale * mean_size);
      },
      1, 48, 1};
}

Formula fused_sgd(const FormulaRequest& request) {
  const Operands& call = request.forward;
  const RealView weights = call.get(0, "self");
  const RealView gradients = call.get(1, "grads");
  const RealView buffers = call.get(2, "momentum_buffer_list");
  const double momentum = call.number(-1, "momentum", 0);
  for (const RealView& values : {weights, gradients, momentum != 0 ? buffers : weights}) {
    if (!values || values.shape() != request.shape) return {};
  }
  const double rate = call.number(-1, "lr", 0);
  const double decay = call.number(-1, "weight_decay", 0);
  const double dampening = call.number(-1, "dampening", 0);
  const double factor = gradient_factor(call);
  const bool nesterov = call.number(-1, "nesterov", 0) != 0;
  const bool carries = momentum != 0 && call.number(-1, "is_first_step", 0) == 0;
  if (factor == 0) return {};
  return {[=, output = request.output](std::int64_t flat) {
            if (output == 1) return Prediction{gradients[flat] * std::abs(factor)};
            const double gradient = gradients[flat] * factor + decay * weights[flat];
            const double carried = carries ? momentum * buffers[flat] : 0;
            const double buffer = carried + (carries ? 1 - dampening : 1) * gradient;
            const double size =
                std::abs(carried) + std::abs(gradients[flat] * factor) + std::abs(decay * weights[flat]);
            if (output != 0) return Prediction{buffer, size, size};
            return moved_by(weights[flat], -rate * (nesterov ? gradient + momentum * buffer : buffer),
                            2 * rate * size);
          },
          1, 24, 1};
}

}  // namespace

Formula optimiser_formula(const FormulaRequest& request) {
  const std::string_view name = request.operation;
  if (!request.forward.member) return {};
  if (name == "fusedadam" || name == "fusedadamw") return fused_adam(request);
  return name == "fusedsgd" ? fused_sgd(request) : Formula{};
}

}  // namespace opvet::formulas
