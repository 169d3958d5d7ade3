#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>

#include "tensor/tensor.h"

namespace opvet {

// How far values lie from ordinary ones, which decides what a correct kernel is excused.
enum class Reach : std::uint8_t { ordinary, large, wide, huge, tiny, subnormal, nonfinite, integer };

struct HarshCall {
  // Nothing when the reference rejects these inputs.
  using Reference = std::function<std::optional<Tensors>(const Tensors& inputs)>;

  Reach reach;
  bool exact;
  const Tensors& plain;  // The case's own inputs, on which the reference shows what kind of operator this is.
  const Tensors& inputs;
  Reference promoted;
  Reference unpromoted;
  // By output, for those of a backward pass: the reference's gradient on the plain inputs.
  std::map<std::size_t, Tensor> plain_gradients;
};

// Harsh inputs make correct kernels disagree with a reference in ways that no contract rules out. Returns the
// outputs with each such element replaced by the reference's value; nothing when there is none.
std::optional<Tensors> without_excused_errors(const HarshCall& call, const Tensors& actual,
                                              const Tensors& expected);

// Whether all outputs are finite, and some expected value is not.
bool only_reference_overflows(const Tensors& actual, const Tensors& expected);

}  // namespace opvet
