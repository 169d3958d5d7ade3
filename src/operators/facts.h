// What is known of an operator of PyTorch, NumPy, TensorFlow, ONNX or CANN from its name alone.
// contract_for.h joins that with a call's arguments.
#pragma once

#include <string>
#include <string_view>

namespace opvet {

struct OperatorFacts {
  // Its values.
  bool exact = false;           // It only copies, selects, compares or rounds.
  bool takes_decimals = false;  // It is exact without them.
  bool takes_modulus = false;   // It is exact on real numbers only.
  bool any_tie_order = false;
  bool free_vector_signs = false;  // It returns eigenvectors or singular vectors.
  bool undefined_values = false;
  bool own_dtype = false;  // Its meaning depends on the dtype, so a wider call answers another question.
  bool jumps = false;      // A small change of an input can change its result outright.
  bool gradient_jumps = false;

  // What each element of its result sums.
  bool adds_up = false;
  bool multiplies_matrices = false;
  bool convolves = false;
  bool attends = false;

  // Chance.
  bool random = false;
  bool dropout = false;           // It is random unless its rate is 0 or it is not training.
  bool optional_dropout = false;  // It is random when it is given a rate.
  int rate_position = 4;          // Of that rate among its arguments.
  bool nondeterministic = false;  // Atomic additions make their order vary on a device.

  // How the frameworks' own implementations round.
  bool rounds_on_the_way = false;  // To its tensors' dtype.
  bool takes_accumulate = false;   // It does so when that is set, or `reduce`.
  bool scatters_gradient = false;  // Its input's gradient is summed in place, a window or an index at a time.
  bool resamples = false;          // It reads at coordinates that it works out in floats.
  bool recurs = false;             // It keeps its state in its tensors' dtype from one step to the next.
  bool takes_rounding_mode = false;
  bool narrow_scalars = false;  // It rounds scalars to its tensors' dtype, where most keep them in float32.
  bool narrow_scalars_on_cpu = false;

  // Its memory.
  bool refuses_layouts = false;
  bool overwrites = false;  // In place, it replaces all of its first argument.
  bool assigns = false;     // It replaces a part of its first argument.
  bool takes_only_shape = false;
  bool takes_max_norm = false;
  bool adds_to_product = false;   // It does not read its first argument when `beta` is 0.
  bool collective_reads = false;  // A collective that takes no buffer to fill.
};

// One spelling for "torch.Tensor.relu_", "torch.ops.aten.relu.default", "onnx.13.Relu", "aclnnInplaceRelu"
// and "_foreach_relu": "relu".
std::string operator_name(std::string_view spelling);
// Whether it applies that operator to each member of a list.
bool is_for_each(std::string_view spelling);

OperatorFacts operator_facts(std::string_view spelling);

}  // namespace opvet
