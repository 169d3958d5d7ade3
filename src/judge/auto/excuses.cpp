#include "judge/auto/excuses.h"

#include <algorithm>
#include <cmath>

#include "judge/rerun.h"

namespace opvet {

bool has_nonfinite_input(const Evidence& evidence) {
  return any_input_value(evidence, [](DType, double value) { return !std::isfinite(value); });
}

Excuses::Excuses(const Subject& subject, const Contract& contract)
    : contract_(contract),
      grid_(subject.actual.dtype),
      actual_(subject.actual),
      expected_(subject.output.expected) {
  const Evidence& evidence = subject.evidence;
  const auto subnormal = [](DType dtype, double value) {
    return value != 0 && std::abs(value) < std::ldexp(1.0, info(dtype).min_exponent);
  };
  const auto rerun_with = [&](const std::function<double(DType, double)>& replace) {
    const auto results =
        rerun_edited(evidence, [&](std::size_t input, std::int64_t, std::span<double> values) {
          for (double& value : values) value = replace(evidence.inputs[input].dtype, value);
        });
    return results ? (*results)[subject.index] : Tensor{};
  };
  if (contract.flushes_subnormals && any_input_value(evidence, subnormal)) {
    on_flushed_inputs_ = rerun_with(
        [&](DType dtype, double value) { return subnormal(dtype, value) ? std::copysign(0, value) : value; });
  }
  if (contract.finite_only && has_nonfinite_input(evidence)) {
    on_finite_inputs_ = rerun_with([](DType, double value) { return std::isfinite(value) ? value : 0.6875; });
  }
}

Allowance Excuses::added_to(Allowance allowed) const {
  if (!contract_.flushes_subnormals && !contract_.finite_only) return allowed;
  return [*this, allowed = std::move(allowed)](const Pair& pair) -> double {
    const double usual = allowed(pair);
    if (pair.error <= usual) return usual;
    const auto flushed = [&](const Pair& one) {
      return one.actual == 0 && one.actual_imag == 0 && one.magnitude <= grid_.least_normal;
    };
    if (contract_.flushes_subnormals && flushed(pair)) return INFINITY;
    if (on_flushed_inputs_.present()) {
      const Pair other = PairReader(actual_, on_flushed_inputs_).at(pair.flat);
      if (other.error <= allowed(other) || flushed(other)) return INFINITY;
    }
    if (contract_.finite_only && !pair.expected_finite()) return INFINITY;
    if (on_finite_inputs_.present()) {
      // An element that changes with the values outside the domain is outside it too.
      const Pair other = PairReader(on_finite_inputs_, expected_).at(pair.flat);
      if (other.error > 1e-9 * other.magnitude) return INFINITY;
    }
    return usual;
  };
}

}  // namespace opvet
