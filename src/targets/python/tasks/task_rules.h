// The rules by which the tasks' own harnesses judge values. Each says why it fails them, or nothing.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "tensor/tensor.h"

namespace opvet::tasks {

// `native` is the reference's results in the run's own `dtype`.
std::string kernelbench_objection(const Tensors& actual, const Tensors& native, DType dtype);

// `exact`, of the same shape, is the golden's result in float64, and `native` gives it in the case's dtypes.
std::string cann_bench_objection(const Tensor& actual, const Tensor& exact,
                                 const std::function<Tensor()>& native, std::optional<double> threshold);

// Indices along `axis` of `input` must lead to the values that the `exact` ones, of the same shape, lead to.
std::string index_objection(const Tensor& actual, const Tensor& exact, const Tensor& input,
                            std::int64_t axis);

// "pass", or "fail: " and the objection.
std::string verdict_text(const std::string& objection);

}  // namespace opvet::tasks
