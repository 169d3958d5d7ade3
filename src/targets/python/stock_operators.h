#pragma once

#include <string_view>

#include "tensor/contract.h"

namespace opvet::python {

// What is known about an operator of PyTorch, NumPy, TensorFlow, ONNX or CANN from its name alone.
struct OperatorFacts {
  Contract contract;
  bool own_dtype = false;  // Its meaning depends on the dtype, so a wider call answers another question.
  bool undefined_values = false;
  bool adds_in_place = false;     // It rounds to its output's dtype after each term.
  bool takes_accumulate = false;  // It adds in place when that is set.
  bool takes_decimals = false;    // It is exact without them.
  bool takes_modulus = false;     // It is exact on real numbers only.
  // It rounds scalars to its tensors' dtype, where most keep them in float32.
  bool narrow_scalars = false;
  bool narrow_scalars_on_cpu = false;
};

// Takes any spelling: "torch.Tensor.relu_", "torch.ops.aten.relu.default", "onnx.13.Relu",
// "aclnnInplaceRelu".
OperatorFacts operator_facts(std::string_view name);

}  // namespace opvet::python
