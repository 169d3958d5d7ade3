#pragma once

#include <algorithm>

#include "trials.h"

namespace opvet {

using RowFunction = std::function<Values(const Values& row)>;

// An operator on the rows of one input.
struct Experiment {
  DType dtype;
  Values input;
  RowFunction reference;
  std::int64_t rows = 1;
  std::string contract;
  std::optional<DType> output_dtype;
  int reruns = 0;
  RowFunction own_reference;  // The reference, as it runs in `dtype`.

  Tensor apply(const RowFunction& function, const Tensor& tensor, DType result_dtype) const {
    const Values values = values_of(tensor);
    Values all;
    for (auto row = values.begin(); row != values.end(); row += tensor.shape.back()) {
      const Values result = function(Values(row, row + tensor.shape.back()));
      all.insert(all.end(), result.begin(), result.end());
    }
    return tensor_of(result_dtype, all,
                     rows == 1 ? Shape{std::ssize(all)} : Shape{rows, std::ssize(all) / rows});
  }

  // Everything said about `kernel`; empty when it passes without a warning.
  std::string judged(const RowFunction& kernel) {
    const auto count = std::ssize(input);
    const Tensor tensor = tensor_of(dtype, input, rows == 1 ? Shape{count} : Shape{rows, count / rows});
    Evidence evidence = evidence_of(apply(kernel, tensor, output_dtype.value_or(dtype)),
                                    apply(reference, tensor, DType::float64));
    evidence.inputs = {tensor};
    evidence.contract = parse_contract(contract);
    evidence.rerun = [&](const Tensors& inputs) {
      ++reruns;
      return Tensors{apply(reference, inputs[0], DType::float64)};
    };
    if (own_reference)
      evidence.unpromoted = [&] {
        return Tensors{apply(own_reference, tensor, output_dtype.value_or(dtype))};
      };
    return said(judge(evidence, {.weak_case_warnings = false}));
  }
};

inline RowFunction each(const std::function<double(double)>& function) {
  return [=](const Values& row) { return mapped(row, function); };
}

inline double sum_in(DType accumulator, const Values& row) {
  double sum = 0;
  for (const double value : row)
    sum = accumulator == DType::float64 ? sum + value : round_to(accumulator, sum + value);
  return sum;
}

inline RowFunction summing(DType accumulator) {
  return [=](const Values& row) { return Values{sum_in(accumulator, row)}; };
}

inline RowFunction softmax_in(DType dtype) {
  return [=](const Values& row) {
    const double top = *std::max_element(row.begin(), row.end());
    const Values powers =
        mapped(row, [&](double x) { return round_to(dtype, std::exp(round_to(dtype, x - top))); });
    const double sum = sum_in(dtype, powers);
    return mapped(powers, [&](double power) { return power / sum; });
  };
}

}  // namespace opvet
