#pragma once

#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "judge/judge.h"
#include "judge/measure/pairs.h"
#include "tensor/convert.h"

namespace opvet {

using Values = std::vector<double>;

// Rounds `values` to the dtype. A complex tensor takes two values for each element.
inline Tensor tensor_of(DType dtype, const Values& values, const Shape& shape) {
  Tensor tensor = Tensor::allocate(dtype, shape);
  encode(real_part(dtype), values.data(), tensor.data, values.size());
  return tensor;
}

inline Tensor tensor_of(DType dtype, const Values& values) {
  return tensor_of(dtype, values, {std::ssize(values) / (is_complex(dtype) ? 2 : 1)});
}

inline Values uniform(std::int64_t count, double low, double high, std::uint64_t seed = 1) {
  Values values(count);
  for (double& value : values) {
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    value = low + (high - low) * static_cast<double>(seed >> 11) * 0x1p-53;
  }
  return values;
}

inline Values mapped(Values values, const std::function<double(double)>& function) {
  for (double& value : values) value = function(value);
  return values;
}

// Every finding and warning as "kind: message" lines.
inline std::string said(const Verdict& verdict) {
  std::string text;
  for (const Finding& finding : verdict.findings)
    text += std::string(name(finding.kind)) + ": " + finding.message + "\n";
  for (const std::string& warning : verdict.warnings) text += "warning: " + warning + "\n";
  return text;
}

// Evidence of one output, with no inputs and no way to run the reference again.
inline Evidence evidence_of(const Tensor& actual, const Tensor& expected, const Tolerance& tolerance = {}) {
  Evidence evidence;
  evidence.outputs.push_back({.actual = actual, .expected = expected, .tolerance = tolerance});
  return evidence;
}

}  // namespace opvet
