#pragma once

#include <functional>
#include <optional>
#include <span>

#include "judge/judge.h"

namespace opvet {

// Edits a run of at most kBlock of one floating or complex input's values, which starts at value number
// `first`. A complex input has two values for each element.
using InputEdit = std::function<void(std::size_t input, std::int64_t first, std::span<double> values)>;

// kBlock numbers between 0.5 and 1 in magnitude, of either sign. The same key gives the same ones.
const double* jitters(std::uint64_t key);

// Edited copies of the inputs, dense and in a type as wide as the reference's results.
Tensors edited_inputs(const Evidence& evidence, const InputEdit& edit);

// Runs the reference on those. Nothing when there is no way to, when it fails, or when an output changes its
// size.
std::optional<Tensors> rerun_on(const Evidence& evidence, const Tensors& inputs);
std::optional<Tensors> rerun_edited(const Evidence& evidence, const InputEdit& edit);

// The significand bits that survive rerun_edited, from the edit to the results.
int rerun_precision(const Evidence& evidence);

// Present, not empty, and floating or complex.
bool holds_floats(const Tensor& tensor);
std::optional<DType> sixteen_bit_input(const Evidence& evidence);

// Whether any value of a floating or complex input passes the test.
bool any_input_value(const Evidence& evidence, const std::function<bool(DType, double)>& holds);

}  // namespace opvet
